"""Runbooks in Markdown."""
