"""What the details panes and dialogs say: data in, rows of styled text out."""
