"""Training, distilling, evaluating and exporting detectors."""
