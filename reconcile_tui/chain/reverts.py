"""Blocks that speak of other blocks: reverts, and acceptances of damage."""

from collections.abc import Sequence

from reconcile_tui.chain.fields import text_of
from reconcile_tui.model import SHORT, Block


def targets(block: Block) -> list[str]:
    """What a revert takes back: a short hash, and the ref that ties it to its other half."""
    if block.meta["type"] != "revert":
        return []
    names = ((text_of(block.meta, "reverts") or "")[:SHORT], text_of(block.meta, "reverts_ref"))
    return [name for name in names if name]


def accepts(block: Block) -> str | None:
    """The short hash of the block whose damage this one settles."""
    return (text_of(block.meta, "accepts") or "")[:SHORT] if block.meta["type"] == "accept" else None


def reverted(links: Sequence[tuple[str, str | None, Sequence[str]]]) -> set[str]:
    """The short hashes and refs that stand reverted, given each block's own and its `targets`, in order."""
    undone: set[str] = set()
    for name, ref, reverts in reversed(links):
        if name not in undone and ref not in undone:
            undone.update(reverts)
    return undone


def reverted_blocks(blocks: Sequence[Block]) -> set[str]:
    """The hashes of those whose revert still stands."""
    links = [(block.short, text_of(block.meta, "ref"), targets(block)) for block in blocks]
    undone = reverted(links)
    return {block.hash for block, link in zip(blocks, links, strict=True) if undone.intersection(link[:2])}
