"""Notes that span several blocks and stand or fall together: learnings under a heading, and `§` entries."""

import re
from bisect import bisect_left, bisect_right

from reconcile_tui.documents.markdown.items import LABEL, Heading, Item, shift_stamps
from reconcile_tui.documents.markdown.outline import Outline
from reconcile_tui.documents.stamps import split_wording
from reconcile_tui.documents.text import line_starts, with_lf
from reconcile_tui.model import Context

DELIMITER = re.compile(r"(?<![^\r\n])§[ \t]*(?:\r\n|\n|\r|\Z)")
_ENTRY_ID = re.compile(r"\[[A-Z]{2,5}-\d{6,8}-\w+\]")
_LESSON_LABELS = {"learning", "action", "vulnerability", "prevention"}


def is_delimited(text: str) -> bool:
    return "§" in text and DELIMITER.search(text) is not None


def delimited_entries(text: str) -> list[Item]:
    starts = line_starts(text)
    borders = [0, *(edge for found in DELIMITER.finditer(text) for edge in found.span()), len(text)]
    entries = []
    for start, end in zip(borders[::2], borders[1::2], strict=True):
        raw = text[start:end]
        first = start + len(raw) - len(raw.lstrip())
        last = start + len(raw.rstrip())
        wording = split_wording(raw.strip())
        if wording.text.strip():
            lines = bisect_right(starts, first), bisect_right(starts, last - 1)
            stamps = shift_stamps(wording.stamps, first)
            place = (*lines, start, end, first, last)
            entries.append(
                Item("entry", with_lf(wording.text).strip(), Context(), *place, stamps, wording.comments)
            )
    return entries


def with_entries(text: str, found: Outline) -> list[Item]:
    """The items, with those of each learnings entry joined into one."""
    starts = [item.start for item in found.items]
    result: list[Item] = []
    done = 0
    for index, heading in enumerate(found.headings):
        first = bisect_left(starts, heading.end)
        last = bisect_left(starts, _section_end(text, found.headings, index))
        if first >= done and _is_entry(heading, found.items[first:last]):
            result += [*found.items[done:first], _joined(text, heading, found.items[first:last])]
            done = last
    return result + found.items[done:]


def _section_end(text: str, headings: list[Heading], index: int) -> int:
    """Only an entry with an id has headings of its own inside it."""
    level = headings[index].level if _ENTRY_ID.match(headings[index].text) else 6
    later = (headings[after] for after in range(index + 1, len(headings)))
    return next((heading.start for heading in later if heading.level <= level), len(text))


def _is_entry(heading: Heading, items: list[Item]) -> bool:
    if not items or _ENTRY_ID.match(heading.text):
        return bool(items)
    labels = [
        label[1].casefold() if item.shape == "paragraph" and (label := LABEL.match(item.text)) else ""
        for item in items
    ]
    lessons = [label for label in labels if label in _LESSON_LABELS]
    # A label that repeats means several notes share the heading.
    return heading.level > 1 and bool(labels[0]) and 2 <= len(lessons) == len(set(lessons))


def _joined(text: str, heading: Heading, items: list[Item]) -> Item:
    first, last = items[0], items[-1]
    return Item(
        "entry",
        "\n".join(item.text for item in items),
        Context(first.context.headings),
        first.line,
        last.end_line,
        heading.start,
        last.end,
        first.start,
        last.start + len(text[last.start : last.end].rstrip()),
        tuple(stamp for item in items for stamp in item.stamps),
        tuple(comment for item in items for comment in item.comments),
        closed=last.closed,
    )
