"""What every operation that writes a block goes through."""
