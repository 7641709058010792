"""Words of a line or a rule, as a reason quotes them."""

from collections.abc import Sequence

from reconcile_tui.documents.text import shorten


def quoted(words: Sequence[str]) -> str:
    shown = [f"“{shorten(word)}”" for word in words[:3]]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
