"""Put items of an earlier text back into today's: where they stood if that can be proved, else at the end."""

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from reconcile_tui.documents.lines import insert_lines
from reconcile_tui.documents.markdown.entries import DELIMITER
from reconcile_tui.documents.markdown.items import Item
from reconcile_tui.documents.markdown.outline import read_outline
from reconcile_tui.documents.memo.appending import NEUTRAL_HEADING, gap_after
from reconcile_tui.documents.memo.reading import read_items
from reconcile_tui.documents.splice import Splice, spliced
from reconcile_tui.documents.text import line_at, line_starts, with_lf
from reconcile_tui.errors import UnsafeEditError

Reading = tuple[str, tuple[str, ...], str, tuple[str, ...]]


def reinsert(path: str, text: str, old: str, wanted: Collection[Item]) -> Iterator[tuple[list[Item], Splice]]:
    """`wanted` are items of `old`, which is LF-ended. Each splice is for the text as the last left it."""
    rows, starts = _rows(old), line_starts(text)
    others = {row for item in set(read_items(path, old)).difference(wanted) for row in _rows_of(old, item)}
    hunks = SequenceMatcher(None, rows, _rows(with_lf(text)), autojunk=False).get_opcodes()
    readings = set(map(_reading, read_items(path, old)))
    placed: set[Item] = set()
    for tag, first, last, start, end in reversed(hunks):
        inside = [item for item in wanted if first < item.line <= last and tag != "equal"]
        lines = [rows[row] for row in range(first, last) if row not in others]
        for place in dict.fromkeys((end, start)) if inside else ():
            splice = insert_lines(text, starts[place], lines)
            if _is_sound(path, text, splice, inside, readings):
                yield inside, splice
                text = spliced(text, [splice])
                placed.update(inside)
                break
    left = sorted(set(wanted) - placed, key=lambda item: item.start)
    for item in left:
        splices = (insert_lines(text, len(text), lines) for lines in _at_the_end(path, text, old, item))
        sound = next((one for one in splices if _is_sound(path, text, one, [item], readings)), None)
        if sound is None:
            problem = "a line cannot be put back without changing how others are read."
            fix = "Copy it by hand from `reconcile doctor --format json`."
            raise UnsafeEditError(problem, fix, path=path, line=line_at(text, len(text)))
        yield [item], sound
        text = spliced(text, [sound])


def _rows(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _rows_of(text: str, item: Item) -> range:
    first = text.count("\n", 0, item.start)
    return range(first, first + len(_rows(text[item.start : item.end])))


def _at_the_end(path: str, text: str, old: str, item: Item) -> Iterator[list[str]]:
    """With what it was read under: a line from under "Never:" must not come back as an order."""
    own = _rows(textwrap.dedent(old[item.start : item.end]).strip("\n"))
    if DELIMITER.search(text) or DELIMITER.search(old):
        yield ["§", *own] if text.strip() else own
        return
    own = [*(_rows(old[slice(*item.header)]) if item.header else ()), *own]
    context = item.context
    parents = [f"{'  ' * depth}- {parent}" for depth, parent in enumerate(context.parents)]
    lead_in = [context.lead_in, ""] if context.lead_in else []
    whole = [*lead_in, *parents, *("  " * len(parents) + row for row in own)]
    yield from (["  " * len(parents) + row for row in own], [*gap_after(text), *whole])
    levels = {one.text: one.level for one in read_outline(path, old).headings if one.start <= item.start}
    titles = [f"{'#' * levels.get(title, 2)} {title}" for title in context.headings]
    titles = titles[: -1 if re.match("#+ ", own[0]) else None] or [f"# {NEUTRAL_HEADING}"]
    for count in range(1, len(titles) + 1):
        yield [*gap_after(text), *(row for title in titles[-count:] for row in (title, "")), *whole]


def _is_sound(path: str, text: str, splice: Splice, back: list[Item], old: set[Reading]) -> bool:
    """The items read as they did, and every other as it does today or did in the earlier text."""
    before, after = (read_items(path, one) for one in (text, spliced(text, [splice])))
    readings, today = set(map(_reading, after)), set(map(_reading, before))
    untitled = {(wording, (), *rest) for wording, _, *rest in readings}
    return (
        Counter(item.text for item in before) <= Counter(item.text for item in after)
        and all(_reading(item) in readings or _reading(item) in untitled for item in back)
        and all(reading[0] not in {one[0] for one in today} for reading in readings - today - old)
    )


def _reading(item: Item) -> Reading:
    return item.text, item.context.headings[-1:], item.context.lead_in, item.context.parents
