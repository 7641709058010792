"""Settings, from flags and config files."""
