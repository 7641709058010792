"""The tabs of the main screen: each is a list, and the details of the row under its cursor."""
