"""YAML that is edited in place, for runbooks, plans and the config."""
