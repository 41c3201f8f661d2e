"""A small newsroom of invented outlets, served on loopback."""
