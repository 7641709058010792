"""Measurements of accuracy and speed. Run them from the top folder: python -m benchmarks.NAME."""
