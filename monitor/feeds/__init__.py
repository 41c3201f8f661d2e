"""Feeds: their formats, lists of them, and when to poll."""
