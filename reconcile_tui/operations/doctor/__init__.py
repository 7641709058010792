"""What a rebuild would lose."""
