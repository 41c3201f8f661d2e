"""The service and its faces."""
