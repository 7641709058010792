"""The garbage pass: decisions become edits, one block and one commit."""
