"""Alerts, their way out, and the histories that the rules read."""
