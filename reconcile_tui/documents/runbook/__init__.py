"""A runbook's rules, version and changelog. `reading` and `edits` take either format."""
