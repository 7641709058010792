"""Decisions that are made but not yet applied. Each is on disk at once, so a pass resumes after a crash."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, fields, is_dataclass
from typing import Any, Literal, get_args, get_origin

from reconcile_tui.errors import ReconcileError
from reconcile_tui.model import Decision, Stamp
from reconcile_tui.workspace.files import read_bytes, write_atomically
from reconcile_tui.workspace.workspace import Workspace

FORMAT = 1
_FIELDS = {field.name for field in fields(Decision)}


class SavedPass:
    """The file is a log with one JSON object a line: `{"decide": [...]}` or `{"undo": true}`."""

    def __init__(self, workspace: Workspace) -> None:
        self._file = workspace.state / "pass.jsonl"
        self._moves: list[Sequence[Decision]] = []
        self.decisions: dict[str, Decision] = {}  # by finding id, in the order they were made
        for number, row in enumerate((read_bytes(self._file) or b"").split(b"\n"), 1):
            self._replay(row, number)
        self._rebuild()

    def decide(self, *decisions: Decision) -> None:
        """One move, which one undo takes back. It replaces earlier decisions on the same findings."""
        self._append({"decide": [asdict(decision) for decision in decisions]})
        self._moves.append(decisions)
        self.decisions |= {decision.finding: decision for decision in decisions}

    def undo(self) -> Sequence[Decision]:
        """The decisions that were taken back; none if there was no move."""
        if not self._moves:
            return ()
        self._append({"undo": True})
        move = self._moves.pop()
        self._rebuild()
        return move

    def forget(self, findings: Collection[str]) -> None:
        moves = ([one for one in move if one.finding not in findings] for move in self._moves)
        self._moves = [move for move in moves if move]
        self._rebuild()
        if self._moves:
            rows = (_row({"decide": [asdict(decision) for decision in move]}) for move in self._moves)
            write_atomically(self._file, b"".join(rows))
        else:
            self._file.unlink(missing_ok=True)

    def _rebuild(self) -> None:
        self.decisions = {decision.finding: decision for move in self._moves for decision in move}

    def _append(self, entry: dict[str, Any]) -> None:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("ab") as stream:
                stream.write(_row(entry))
        except OSError as error:
            problem = f"the decision could not be saved: {error.strerror}."
            raise ReconcileError(problem, "Fix that and decide again.", path=str(self._file)) from None

    def _replay(self, row: bytes, number: int) -> None:
        try:
            entry = json.loads(row)
        except (ValueError, RecursionError):
            return  # a crash cut this row short, so its move was never confirmed
        try:
            if entry["format"] > FORMAT:
                raise ValueError
            if entry.get("undo"):
                del self._moves[-1:]
            else:
                self._moves.append([_decision(stored) for stored in entry["decide"]])
        except (KeyError, TypeError, ValueError, AttributeError):
            problem = "this saved pass is damaged, or a later release wrote it."
            fix = "Upgrade reconcile, or delete the file to start the pass again."
            raise ReconcileError(problem, fix, path=str(self._file), line=number) from None


def _row(entry: dict[str, Any]) -> bytes:
    """The leading newline ends any row that a crash left open."""
    return b"\n" + json.dumps({"format": FORMAT, **entry}).encode()


def _decision(stored: dict[str, Any]) -> Decision:
    seen = tuple(Stamp(**{**stamp, "rules": tuple(stamp["rules"])}) for stamp in stored["seen"])
    known: dict[str, Any] = {name: value for name, value in stored.items() if name in _FIELDS}
    decision = Decision(**{**known, "seen": seen})
    if not _is_a(Decision, decision):
        raise TypeError
    return decision


def _is_a(annotation: Any, value: Any) -> bool:
    if is_dataclass(annotation):
        return all(_is_a(field.type, getattr(value, field.name)) for field in fields(annotation))
    if get_origin(annotation) is tuple:
        return all(_is_a(get_args(annotation)[0], item) for item in value)
    return (
        value in get_args(annotation) if get_origin(annotation) is Literal else isinstance(value, annotation)
    )
