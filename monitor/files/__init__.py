"""Files that users hand in, as they really save them."""
