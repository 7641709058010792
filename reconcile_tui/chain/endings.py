"""Catch a line or a rule that lost and came back."""

from collections.abc import Iterable, Iterator

from reconcile_tui.chain.likeness import Wordings, is_rewording
from reconcile_tui.chain.standing import Ending, Standing
from reconcile_tui.documents.memo import rule_as_line, wording_key
from reconcile_tui.documents.text import digest, shorten
from reconcile_tui.model import Finding, Line, Rule


class _Endings:
    def __init__(self, standing: Standing, side: str) -> None:
        self._side, self._approved = side, standing.approved
        self._latest = {ending.key: ending for ending in standing.endings if ending.side == side}
        self._all = list(self._latest.values())
        self._wordings = Wordings([one.text for one in self._all], [one.stems for one in self._all])

    def of(self, text: str, path: str = "") -> Ending | None:
        if not self._all:
            return None
        key = wording_key(text)
        approved = self._approved.get(f"{self._side}:{key}", -1)
        for ending in self._matches(text, key):
            # To keep or restore the wording that lost, in a later block, also settles its variants.
            settled = max(approved, self._approved.get(f"{self._side}:{ending.key}", -1) - 1)
            if settled < ending.place and place_key(path, text) not in ending.survivors:
                return ending
        return None

    def _matches(self, text: str, key: str) -> Iterator[Ending]:
        if key in self._latest:
            yield self._latest[key]
        for place in self._wordings.like(text):
            ending = self._all[place]
            if not (ending.successor and is_rewording(text, ending.successor)):
                yield ending


def place_key(path: str, text: str) -> str:
    return digest(path, wording_key(text), length=12)


def ending_of(standing: Standing, text: str) -> Ending | None:
    """The decision that ended a memo line with this wording, or nearly this, if it still holds."""
    return _Endings(standing, "line").of(text)


def resurrected(standing: Standing, lines: Iterable[Line], rules: Iterable[Rule]) -> list[Finding]:
    of_lines, of_rules = _Endings(standing, "line"), _Endings(standing, "rule")
    found = [_finding(line, None, ending) for line in lines if (ending := of_lines.of(line.text, line.path))]
    for rule in rules:
        if ending := of_rules.of(rule.text, rule.path):
            found.append(_finding(rule_as_line(rule), rule, ending))
    return found


def why_ended(ending: Ending, *, with_reason: bool = True) -> str:
    """One sentence: who ended it, when, in which block and why."""
    verb = "rewrote" if ending.successor else "retired" if ending.side == "line" else "removed"
    said = f"{ending.user} {verb} this {ending.side} on {ending.time[:10]} (block {ending.block})"
    return (
        f"{said}: {shorten(ending.reason, 200).rstrip('.')}." if with_reason and ending.reason else f"{said}."
    )


def _finding(line: Line, rule: Rule | None, ending: Ending) -> Finding:
    return Finding(
        "resurrected",
        line,
        why_ended(ending, with_reason=not ending.private or ending.path == line.path),
        confidence=1.0 if wording_key(line.text) == ending.key else 0.85,
        rule=rule,
        suggested_loser="runbook" if rule else "memo",
        judge="chain",
        replacement=None if ending.private and ending.path != line.path else ending.successor,
        cause=f"block {ending.block}",
    )
