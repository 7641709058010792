"""Disk and git. The only package that runs git."""
