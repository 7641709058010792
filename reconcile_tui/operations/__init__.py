"""One module for each thing a user does. Returns data, prints nothing."""
