"""From files and their history to dated lines and rules."""
