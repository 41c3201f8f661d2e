"""The table of speeds. Each row is a ratio within one run."""
