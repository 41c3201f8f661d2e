"""Pages: the HTTP client, extraction and article identity."""

import warnings

# trafilatura imports urllib3's SOCKS support for its downloader, which is never used here.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
