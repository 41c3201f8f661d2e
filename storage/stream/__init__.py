"""The stream between roles: one protocol, on Kafka or on a table."""
