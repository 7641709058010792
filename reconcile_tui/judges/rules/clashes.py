"""What it is for a line's claim and a rule's claim to exclude each other."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from reconcile_tui.judges.rules.claims import Claim
from reconcile_tui.judges.rules.rulebook import Passage, Rulebook
from reconcile_tui.judges.rules.statement import Statement
from reconcile_tui.judges.rules.words import Word


class Pair(NamedTuple):
    statement: Statement
    claim: Claim  # one of the statement's
    passage: Passage
    book: Rulebook


class Clash(NamedTuple):
    kind: str
    strength: float  # up to 1
    said: tuple[str, ...]  # the line's words
    ruled: tuple[str, ...]  # the rule's words
    apart: frozenset[str] = frozenset()  # the terms of the two values, which tell nothing of the subject
    what: str = ""  # the type of the values
    details: Mapping[str, float] = {}  # features that only this kind has


def texts(words: Iterable[Word]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.text for word in words))
