"""Changelog entries, as word diffs."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from reconcile_tui.documents.text import plural, shorten
from reconcile_tui.model import Change, Rule
from reconcile_tui.tui.pages.words import word_diff
from reconcile_tui.tui.typeset import Text, fit, prose, wrap

_INDENT: Text = [("  ", "")]
_BRIEF = 400  # characters


def change_title(change: Change) -> Text:
    version = "" if change.version.startswith("@") else change.version
    when = " · ".join(filter(None, (version, change.date[:10])))
    rule = f" #{change.rule}" if change.rule else ""
    return [
        (change.id, "accent"),
        (f" {when} " if when else " ", "muted"),
        (change.kind, "strong"),
        (rule, ""),
    ]


@lru_cache(maxsize=512)
def change_rows(change: Change, width: int, full: bool, on_screen: str | None = None) -> list[Text]:
    """A rule that was only added or removed is not spelled out again if its text is `on_screen`."""
    before, after = (rule.text if rule else "" for rule in (change.was, change.now))
    if {before, after} == {"", on_screen}:
        before = after = ""
    if not full and not (before and after):
        before, after = shorten(before, _BRIEF), shorten(after, _BRIEF)
    rows: list[Text] = [fit(change_title(change), width)]
    rows += wrap(word_diff(before, after, brief=not full), width, _INDENT) if before or after else []
    note = change.note if full else shorten(change.note, _BRIEF)
    return rows + (prose(f"“{note}”", width, "muted", _INDENT) if note else [])


def changes_rows(
    changes: Sequence[Change], width: int, most: int | None, shown: Rule | None = None
) -> list[Text]:
    """The first `most` of them; all, and in full, if it is None. `shown` is a rule that stands above them."""
    text = shown.text if shown else None
    rows = [row for change in islice(changes, most) for row in change_rows(change, width, most is None, text)]
    if most is not None and len(changes) > most:
        rest = f"and {plural(len(changes) - most, 'other change')}: "
        rows.append([(rest, "muted"), ("enter", "key"), (" shows all", "muted")])
    return rows
