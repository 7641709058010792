"""A long chain: three users who take turns, with one pass after every four signals."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from benchmarks.prose import Writer
from reconcile_tui.chain.blocks import dump, path_of, seal
from reconcile_tui.documents.memo.reading import wording_key
from reconcile_tui.documents.text import digest
from reconcile_tui.model import Block
from reconcile_tui.workspace.places import CHAIN

_USERS = ("builder", "reviewer", "tester")
_START = datetime(2024, 1, 1, tzinfo=UTC)
_DECISIONS_A_PASS = 3


def chain_files(writer: Writer, count: int, memo: str) -> Iterator[tuple[str, str]]:
    heads: dict[str, Block] = {}
    for number in range(count):
        user = _USERS[number % len(_USERS)]
        meta: dict[str, Any] = {
            "user": user,
            "time": f"{_START + timedelta(minutes=30 * number):%Y-%m-%dT%H:%M:%S}.000Z",
            "seen": sorted(head.hash for other, head in heads.items() if other != user),
        }
        if number % 5 == 4:
            decisions = [_decision(writer, memo, seq) for seq in range(_DECISIONS_A_PASS)]
            meta |= {"type": "pass", "decisions": decisions}
        else:
            meta |= {"type": "signal", "worker": user, "signals": [_signal(writer, memo)]}
        own = heads.get(user)
        block = heads[user] = seal(meta, {own.hash: own.n} if own else {})
        yield f"{CHAIN}/{path_of(block)}", dump(block)


def _signal(writer: Writer, memo: str) -> dict[str, Any]:
    text = writer.note()
    return {"text": text, "path": memo, "stamp": None, "edits": [_edit(writer, memo, 0, "", f"- {text}\n")]}


def _decision(writer: Writer, memo: str, seq: int) -> dict[str, Any]:
    """The first line of a pass is kept, and the others are retired."""
    text, rule, kept = writer.note(), writer.statement().rule, seq == 0
    line = {"id": digest(text, length=12), "key": wording_key(text), "path": memo, "line": 3}
    return {
        "finding": digest(text),
        "lost": "none" if kept else "memo",
        "kind": "stale",
        "judge": "rules",
        "evidence": "It leans on a rule that has changed.",
        "reason": writer.phrase("Checked after {event}."),
        "key": digest(text, rule, length=16),
        "line": {**line, "before": text, "after": text if kept else None},
        "rule": {"id": digest(rule), "path": "AGENTS.md", "before": rule, "after": rule},
        "versions": dict.fromkeys(("stamp", "before", "after"), f"@{digest(rule)}"),
        "checked": {"AGENTS.md": f"@{digest(rule)}"},
        "edits": [] if kept else [_edit(writer, memo, seq - 1, f"- {text}\n", "")],
        "redacted": False,
    }


def _edit(writer: Writer, memo: str, seq: int, before: str, after: str) -> dict[str, Any]:
    around = {side: f"- {writer.note()}\n" for side in ("above", "below")}
    return {"seq": seq, "path": memo, "offset": 10, "before": before, "after": after, **around}
