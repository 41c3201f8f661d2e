"""Pages: the HTTP client, extraction and article identity."""
