"""Whole lines put in and taken out, keeping a file's line endings and its lack of a final one."""

from collections.abc import Sequence

from reconcile_tui.documents.splice import Splice
from reconcile_tui.documents.text import NEWLINE, newline_of


def line_start(text: str, offset: int) -> int:
    """Of the line that holds `offset`; a line's ending belongs to it."""
    offset -= text[offset - 1 : offset + 1] == "\r\n"
    start = text.rfind("\n", 0, offset) + 1
    return max(start, text.rfind("\r", start, offset) + 1)


def line_end(text: str, offset: int) -> int:
    """Where the next line starts."""
    found = NEWLINE.search(text, offset)
    return found.end() if found else len(text)


def line_text(text: str, offset: int) -> str:
    return text[line_start(text, offset) : line_end(text, offset)].rstrip("\r\n")


def column(text: str, offset: int) -> int:
    return offset - line_start(text, offset)


def _unended(text: str, offset: int) -> bool:
    return offset == len(text) > 0 and text[-1] not in "\r\n"


def insert_lines(text: str, offset: int, lines: Sequence[str]) -> Splice:
    """`offset` is the start of a line, or the end of the text."""
    newline = newline_of(text)
    joined = newline.join(lines)
    return Splice(offset, offset, newline + joined if _unended(text, offset) else joined + newline)


def remove_lines(text: str, start: int, end: int) -> Splice:
    if start and _unended(text, end):
        start -= 1 + text.endswith("\r\n", 0, start)
    return Splice(start, end, "")
