"""Git: running it, and what is asked of it."""
