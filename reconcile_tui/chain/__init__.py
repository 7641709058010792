"""The hash chain: blocks, their order and what they settled."""
