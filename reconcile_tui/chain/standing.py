"""What the chain says today: which lines were kept, and which lines and rules were ended."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from reconcile_tui.chain.blocks import SHORT, is_intact
from reconcile_tui.chain.fields import Fields, part_of, parts_of, text_of
from reconcile_tui.chain.order import parents, story_order
from reconcile_tui.chain.store import Run, runs
from reconcile_tui.documents.memo import wording_key
from reconcile_tui.documents.text import digest
from reconcile_tui.judges.likeness import stems
from reconcile_tui.model import Block, Checked
from reconcile_tui.workspace.cache import derived


class Ending(NamedTuple):
    """A wording that lost."""

    side: str  # "line" or "rule"
    path: str
    text: str
    key: str
    stems: str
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
    damaged: int = 0  # blocks that have no say, because they are unreadable or edited


class _Row(NamedTuple):
    """What the cache holds of one block. Hashes are short."""

    time: str
    name: str
    parents: list[str]
    ref: str | None
    reverts: list[str]
    accepts: str | None
    intact: bool
    facts: list[list[Any]]


def standing_of(folders: Sequence[Path]) -> Standing:
    if not (found := [run for folder in folders for run in runs(folder)]):
        return Standing()
    state = digest(*(run.key + run.state for run in found), length=32)
    key = str(folders[0])
    # Most blocks are signals, which have no say, so a new one need not cost a new fold.
    said = derived("chain-said", key, state, lambda: digest(*map(_say_of, found), length=32))
    kept, checked, endings, approved, damaged = derived("chain-standing", key, said, lambda: _fold(found))
    checks = {key: Checked(*fields) for key, fields in checked.items()}
    return Standing(frozenset(kept), checks, tuple(map(Ending._make, endings)), approved, damaged)


def _say_of(run: Run) -> str:
    """A digest of all in a run that bears on the standing."""

    def say() -> str:
        rows = _rows_of(run)
        known = {row.name for row in rows}
        strays = sorted(entry.name for entry in run.entries if _name(entry.name) not in known)
        telling = [row for row in rows if row.facts or row.reverts or row.accepts or not row.intact]
        return digest(json.dumps([telling, strays]), length=32)

    return str(derived("chain-say", run.key, run.state, say))


def _rows_of(run: Run) -> list[_Row]:
    return list(map(_Row._make, run.summary("chain-facts", _rows)))


def _name(file_name: str) -> str:
    return file_name.removesuffix(".json")[-SHORT:]


def _fold(found: Sequence[Run]) -> list[Any]:
    """A block that was reverted has no say, nor has one that was edited until that is accepted."""
    rows = [row for run in found for row in _rows_of(run)]
    accepted = {row.accepts for row in rows if row.intact}
    rows = [rows[place] for place in story_order([row[:3] for row in rows])]
    rows = [row for row in rows if row.intact or row.name in accepted]
    heard = {row.name for row in rows} | accepted
    damaged = sum(_name(entry.name) not in heard for run in found for entry in run.entries)
    undone = reverted([(row.name, row.ref, row.reverts) for row in rows if row.reverts])
    kept: dict[str, tuple[str, int]] = {}  # a keep key, to the key of its wording and its place
    checked, approved, endings = {}, {}, []
    for place, row in enumerate(rows):
        if row.name in undone or row.ref in undone:
            continue
        for fact in row.facts:
            if fact[0] == "ended":
                endings.append(Ending._make((*fact[1:], place)))
            elif fact[0] == "approved":
                approved[fact[1]] = place
            elif fact[0] == "kept":
                kept[fact[1]] = fact[2], place
            elif fact[0] == "lost":
                kept.pop(fact[1], None)
            else:
                checked[fact[1]] = [row.time, *fact[2:]]
    # A keep does not outlive its line, which may have lost to a finding of another kind.
    gone = {ending.key: ending.place for ending in endings if not ending.survivors}
    keeps = [key for key, (wording, place) in kept.items() if gone.get(wording, -1) <= place]
    return [keeps, checked, endings, approved, damaged]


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


def accepts(block: Block) -> str | None:
    """The short hash of the block whose damage this one settles."""
    return (text_of(block.meta, "accepts") or "")[:SHORT] if block.meta["type"] == "accept" else None


def _rows(blocks: list[Block]) -> list[_Row]:
    return [
        _Row(
            block.meta["time"],
            block.hash[:SHORT],
            [name[:SHORT] for name in parents(block)],
            text_of(block.meta, "ref"),
            targets(block),
            accepts(block),
            is_intact(block),
            [fact for decision in parts_of(block.meta, "decisions") for fact in _facts(block, decision)],
        )
        for block in blocks
    ]


def _ends(decision: Fields, side: str) -> bool:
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
    is_pass = block.meta["type"] == "pass"
    kept = is_pass and decision.get("lost") == "none"
    if is_pass and (key := text_of(decision, "key")):
        subject = part_of(decision, "line") or part_of(decision, "rule")
        yield ["kept", key, wording_key(text_of(subject, "before") or "")] if kept else ["lost", key]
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
            yield ["checked", key, versions, after != before]
        if is_pass and before and _ends(decision, side):
            yield ["ended", side, *_ending(block, decision, part)]


def _ending(block: Block, decision: Fields, part: Fields) -> list[Any]:
    text, survivors = part["before"], part.get("survivors")
    return [
        *(text_of(part, "path") or "", text, wording_key(text), stems(text)),
        *(text_of(part, "after"), [str(key) for key in survivors] if isinstance(survivors, list) else []),
        *(
            text_of(decision, "kind") or "",
            text_of(decision, "reason") or text_of(decision, "evidence") or "",
        ),
        *(block.meta["user"], block.meta["time"], block.hash[:SHORT], block.meta.get("private") is True),
    ]
