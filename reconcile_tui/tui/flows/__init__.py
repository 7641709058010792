"""What the keys of the main screen set going."""
