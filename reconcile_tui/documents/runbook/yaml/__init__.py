"""Runbooks in YAML."""
