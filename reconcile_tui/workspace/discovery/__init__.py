"""Which files are runbooks and memos."""
