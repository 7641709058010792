"""The lines that went with a retired one: its children, its "Why:", its index line or its topic."""

import textwrap
from collections.abc import Iterator
from contextlib import suppress

from reconcile_tui.chain.fields import Fields, part_of, parts_of, text_of
from reconcile_tui.documents.memo.reading import read_items
from reconcile_tui.documents.text import normalise, with_lf
from reconcile_tui.errors import ReconcileError


def companions(decision: Fields) -> Iterator[tuple[str, str]]:
    """The path and text of each, read from the decision's edits."""
    line, rule = part_of(decision, "line"), part_of(decision, "rule")
    if not text_of(line, "before") or text_of(line, "after"):
        return
    own = text_of(line, "path"), normalise(text_of(line, "before") or "")
    for edit in parts_of(decision, "edits"):
        path, removed = text_of(edit, "path") or "", with_lf(text_of(edit, "before") or "").strip("\n")
        if path == rule.get("path") or (path == own[0] and "\n" not in removed):
            continue
        with suppress(ReconcileError):
            texts = [item.text for item in read_items(path, textwrap.dedent(removed))]
            # The first item of its own file is the line itself, even where it was masked differently.
            rest = texts[1:] if path == own[0] else texts
            yield from ((path, text) for text in rest if normalise(text) not in own[1])
