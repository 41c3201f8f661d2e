"""The detector: text in, scored sentences out."""
