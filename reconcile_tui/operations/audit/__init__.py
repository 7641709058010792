"""Reports on one workspace or a fleet."""
