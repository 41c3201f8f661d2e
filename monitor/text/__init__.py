"""Outside text made plain: its characters, markup, dates and labels."""
