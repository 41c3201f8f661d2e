"""What lasts: the database and the stream."""
