"""The fetch role: from a feed that is due to its articles on the stream."""
