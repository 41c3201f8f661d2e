"""The one guarded and polite HTTP client."""
