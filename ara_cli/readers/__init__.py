"""Readers of result files, and paths to the metrics in them."""
