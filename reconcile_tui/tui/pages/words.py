"""The small pieces that every page shares: badges, marked words and word diffs."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz.distance import LCSseq

from reconcile_tui.model import Decision, Line, Rule
from reconcile_tui.tui.typeset import Span, Text

_BADGES = {
    "contradicting": ("✗", "bad"),
    "absorbed": ("≡", "calm"),
    "stale": ("◷", "warn"),
    "resurrected": ("↺", "bad"),
    "secret": ("!", "bad"),
    "duplicate": ("=", "calm"),
    "dangling": ("↯", "warn"),
    "doubtful": ("?", "accent"),
    "behind": ("·", "muted"),
    "fresh": (" ", "good"),
    "picked": ("+", "accent"),
}
_IN_WORD = "[A-Za-z0-9]"  # scripts without spaces have no word edges to hold to
_UNCHANGED = 12  # words; a longer run is cut short in a brief diff


def badge(kind: str) -> Span:
    return _BADGES.get(kind, ("!", "warn"))


def unwrapped(item: Line | Rule) -> str:
    """The file's hard wraps mean nothing, except in a fence or an entry."""
    return item.text if item.shape in ("fence", "entry") else " ".join(item.text.split())


def outcome(decision: Decision) -> str:
    """What applying it will do, in a word or two."""
    if decision.lost == "none":
        return "keep"
    if decision.lost == "memo":
        return "rewrite" if decision.text else "retire"
    if decision.lost == "both":
        return "both lose"
    if decision.rule_text is None:
        return "remove rule"
    return "restore rule" if decision.rule_gone else "amend rule" if decision.rule else "promote"


def marked(text: str, marks: Iterable[str], style: str = "clash") -> Text:
    longest_first = sorted({mark for mark in marks if mark.strip()}, key=lambda mark: (-len(mark), mark))
    if not (any_mark := "|".join(r"\s+".join(map(re.escape, mark.split())) for mark in longest_first)):
        return [(text, "")]
    pieces = re.split(f"(?<!{_IN_WORD})(?<!{_IN_WORD}_)((?i:{any_mark}))(?!_?{_IN_WORD})", text)
    return [(piece, style if place % 2 else "") for place, piece in enumerate(pieces) if piece]


@lru_cache(maxsize=512)
def word_diff(before: str, after: str, *, brief: bool = False) -> Text:
    """In git's notation, so that it reads without colour."""
    old, new = before.split(), after.split()
    numbers = {word: number for number, word in enumerate({*old, *new})}
    spans: list[Span] = []
    i = j = 0
    runs = LCSseq.opcodes([numbers[w] for w in old], [numbers[w] for w in new]).as_matching_blocks()
    for same in runs:
        if same.size == 1 and len(old[same.a]) < 4 and same.a - i > 1 and same is not runs[-2]:
            continue  # a lone "the" would break one rewording into two
        if gone := old[i : same.a]:
            spans += [("[-", "bad"), (" ".join(gone), "removed"), ("-] ", "bad")]
        if come := new[j : same.b]:
            spans += [("{+", "good"), (" ".join(come), "added"), ("+} ", "good")]
        i, j = same.a + same.size, same.b + same.size
        kept = old[same.a : i]
        if brief and len(kept) > _UNCHANGED:
            kept = [*kept[: _UNCHANGED // 2], "…", *kept[-_UNCHANGED // 2 :]]
        spans += [(" ".join(kept) + " ", "")] if kept else []
    return spans
