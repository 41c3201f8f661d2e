"""Short, lasting names for long texts."""

import hashlib


def digest(*parts: str) -> str:
    """Short enough for any index, however long the parts are."""
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:32]
