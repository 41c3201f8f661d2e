"""What the fetch role remembers."""
