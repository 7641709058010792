"""The `agent` judge: the user's own language model, asked through its command line."""
