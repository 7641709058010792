"""A memo's lines: their ids, and edits to them."""
