"""Markdown as blocks, items and sections, for memos and runbooks alike."""
