"""Search, and the story of a line, a rule or a file."""
