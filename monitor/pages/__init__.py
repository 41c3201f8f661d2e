"""Extraction: from a page's bytes to its story. Nothing here reaches the network or the database."""

import warnings

# trafilatura imports urllib3's SOCKS support for its downloader, which is never used here.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
