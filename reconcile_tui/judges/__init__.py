"""Lines, rules and changes in, findings out."""
