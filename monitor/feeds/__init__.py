"""Feeds and lists of feeds, from bytes to values. Nothing here reaches the network or the database."""
