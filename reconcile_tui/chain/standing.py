"""What the chain says today: which lines were kept, and which lines and rules were ended."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from reconcile_tui.chain.blocks import SHORT, is_intact
from reconcile_tui.chain.fields import Fields, part_of, parts_of, text_of
from reconcile_tui.chain.order import parents, story_order
from reconcile_tui.chain.store import summaries
from reconcile_tui.documents.memo import wording_key
from reconcile_tui.judges.retrieval import terms
from reconcile_tui.model import Block, Checked


class Ending(NamedTuple):
    """A wording that lost."""

    side: str  # "line" or "rule"
    path: str
    text: str
    key: str
    terms: str  # its distinct stems, joined by spaces
    successor: str | None  # what the same decision wrote in its place
    survivors: Sequence[str]  # lines or rules that said the same and were left standing; see `place_key`
    kind: str
    reason: str  # the reviewer's, else the judge's
    user: str
    time: str
    block: str  # its hash, shortened
    private: bool
    place: int  # in the story


@dataclass(frozen=True)
class Standing:
    kept: frozenset[str] = frozenset()  # keep keys whose latest decision is that neither side lost
    checked: Mapping[str, Checked] = field(default_factory=dict)  # by a line's key
    endings: tuple[Ending, ...] = ()  # oldest first
    # The place in the story at which a decision last wrote or kept each wording, by "side:key".
    approved: Mapping[str, int] = field(default_factory=dict)


def standing_of(folders: Iterable[Path]) -> Standing:
    """A block that was edited has no say, and one that was reverted no longer has."""
    rows = [row for folder in folders for _, run in summaries(folder, "chain-facts", _rows) for row in run]
    rows = [rows[place] for place in story_order([row[:3] for row in rows])]
    undone = reverted([(row[1], *row[3:5]) for row in rows if row[3] or row[4]])
    kept: dict[str, bool] = {}
    checked, approved, endings = {}, {}, []
    for place, (time, name, _, ref, _, facts) in enumerate(rows):
        if name in undone or ref in undone:
            continue
        for fact in facts:
            if fact[0] == "ended":
                endings.append(Ending._make((*fact[1:], place)))
            elif fact[0] == "approved":
                approved[fact[1]] = place
            elif fact[0] == "kept":
                kept[fact[1]] = fact[2]
            else:
                checked[fact[1]] = Checked(time, fact[2])
    return Standing(frozenset(key for key in kept if kept[key]), checked, tuple(endings), approved)


def reverted(links: Sequence[tuple[str, str | None, Sequence[str]]]) -> set[str]:
    """The short hashes and refs that stand reverted, given each block's own and its `targets`, in order."""
    undone: set[str] = set()
    for name, ref, reverts in reversed(links):
        if name not in undone and ref not in undone:
            undone.update(reverts)
    return undone


def targets(block: Block) -> list[str]:
    """What a revert takes back: a short hash, and the ref that ties it to its other half."""
    if block.meta["type"] != "revert":
        return []
    names = ((text_of(block.meta, "reverts") or "")[:SHORT], text_of(block.meta, "reverts_ref"))
    return [name for name in names if name]


def _rows(blocks: list[Block]) -> list[Any]:
    rows = []
    for block in blocks:
        intact = is_intact(block)
        decisions = parts_of(block.meta, "decisions") if intact else []
        facts = [fact for decision in decisions for fact in _facts(block, decision)]
        earlier = [name[:SHORT] for name in parents(block)]
        ref, reverts = text_of(block.meta, "ref"), targets(block) if intact else []
        rows.append([block.meta["time"], block.hash[:SHORT], earlier, ref, reverts, facts])
    return rows


def ends(decision: Fields, side: str) -> bool:
    """Whether the decision's "line" or "rule" lost its wording. A duplicate's lives on in its twin."""
    part = part_of(decision, side)
    before, after = text_of(part, "before"), text_of(part, "after")
    return (
        decision.get("lost") in ("both", "memo" if side == "line" else "runbook")
        and decision.get("kind") != "duplicate"
        and bool(before)
        and wording_key(before or "") != wording_key(after or "")
    )


def _facts(block: Block, decision: Fields) -> Iterator[list[Any]]:
    is_pass, kept = block.meta["type"] == "pass", decision.get("lost") == "none"
    if is_pass and (key := text_of(decision, "key")):
        yield ["kept", key, kept]
    for side in ("line", "rule"):
        part = part_of(decision, side)
        before, after = text_of(part, "before"), text_of(part, "after")
        # A rule that a decision merely cites was not looked at for its own sake.
        if after and (
            after != before or (kept and (side == "line" or decision.get("kind") == "resurrected"))
        ):
            yield ["approved", f"{side}:{wording_key(after)}"]
        if is_pass and side == "line" and after:
            key = (text_of(part, "key") if after == before else None) or wording_key(after)
            versions = {path: str(version) for path, version in part_of(decision, "checked").items()}
            yield ["checked", key, versions]
        if is_pass and before and ends(decision, side):
            yield ["ended", side, *_ending(block, decision, part)]


def _ending(block: Block, decision: Fields, part: Fields) -> list[Any]:
    text, survivors = part["before"], part.get("survivors")
    return [
        *(text_of(part, "path") or "", text, wording_key(text), " ".join(dict.fromkeys(terms(text)))),
        *(text_of(part, "after"), survivors if isinstance(survivors, list) else []),
        *(
            text_of(decision, "kind") or "",
            text_of(decision, "reason") or text_of(decision, "evidence") or "",
        ),
        *(block.meta["user"], block.meta["time"], block.hash[:SHORT], block.meta.get("private") is True),
    ]
