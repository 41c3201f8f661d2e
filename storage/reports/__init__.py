"""The queries behind every report."""
