"""Styled text as plain data. It is never parsed as markup, and control characters are spelled out."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size

from reconcile_tui.documents.text import visible, with_lf

Span = tuple[str, str]  # text, and the names of its styles in the palette
Text = Sequence[Span]
Draw = Callable[[int], list[Text]]  # the rows of a page, given its width

BLANK: Text = ()
_PIECES = re.compile(r"\n| +|[^ \n]+")


def width_of(text: Text) -> int:
    return sum(cell_len(words) for words, _ in text)


def fit(text: Text, width: int, fill: Span = (" ", "")) -> list[Span]:
    """One row of exactly this width."""
    row: list[Span] = []
    room = max(width, 0)
    for words, style in text:
        shown = words[: 4 * width + 1]
        shown = shown if shown.isprintable() else re.sub(r"\s*\n\s*|\t", " ", visible(shown))
        if (size := cell_len(shown)) > room:
            return [*_cropped([*row, (shown, style)], width - 1), ("…", style)] if width > 0 else []
        row.append((shown, style))
        room -= size
    return [*row, (fill[0] * room, fill[1])] if room else row


def _cropped(text: Text, width: int) -> list[Span]:
    row = []
    for words, style in text:
        size = min(cell_len(words), max(width, 0))
        row.append((set_cell_size(words, size), style))
        width -= size
    return row


def tail(path: str, width: int) -> str:
    """The end of a path says most."""
    return path if len(path) <= width else "…" + path[len(path) - max(width, 2) + 1 :]


def spread(left: Text, right: Text, width: int) -> list[Span]:
    """The left side gives way."""
    return [*fit(left, width - width_of(right)), *right]


def wrap(text: Text, width: int, lead: Text = BLANK) -> list[Text]:
    """`lead` opens the first row, and the others hang under its end."""
    indent = width_of(lead)
    width = max(width - indent, 4)
    rows: list[list[Span]] = [[]]
    used = 0
    for word in _words(text):
        first, size = word[0][0], width_of(word)
        if first == "\n" or (first[0] == " " and used + size > width):
            rows.append([])
            used = 0
            continue
        if used + size > width >= size:
            rows.append([])
            used = 0
        for words, style in word:
            for piece in _broken(words, width - used, width) if size > width else (words,):
                if used and used + cell_len(piece) > width:
                    rows.append([])
                    used = 0
                _extend(rows[-1], piece, style)
                used += cell_len(piece)
    if len(rows) > 1 and not rows[-1]:
        rows.pop()
    return [[*(((" " * indent, ""),) if number else lead), *row] for number, row in enumerate(rows)]


def _words(text: Text) -> list[list[Span]]:
    """Words, runs of spaces and newlines. A word may change style halfway."""
    words: list[list[Span]] = []
    open_word = False
    for raw, style in text:
        for piece in _PIECES.findall(raw if raw.isprintable() else visible(with_lf(raw)).expandtabs(4)):
            is_word = piece[0] not in " \n"
            if is_word and open_word:
                words[-1].append((piece, style))
            else:
                words.append([(piece, style)])
            open_word = is_word
    return words


def _broken(word: str, room: int, width: int) -> list[str]:
    head = chop_cells(word[: 4 * room], room)[0] if room > 1 else ""
    return [piece for piece in (head, *chop_cells(word[len(head) :], width)) if piece]


def _extend(row: list[Span], words: str, style: str) -> None:
    if row and row[-1][1] == style:
        row[-1] = (row[-1][0] + words, style)
    else:
        row.append((words, style))


def prose(words: str, width: int, style: str = "", lead: Text = BLANK) -> list[Text]:
    return wrap([(words, style)], width, lead)


def bullets(items: Iterable[str], width: int, mark: Span = ("• ", "muted")) -> list[Text]:
    return [row for item in items for row in prose(item, width, lead=[mark])]


def heading(title: str, width: int) -> Text:
    return fit([(title, "heading"), (" ", "")], width, ("─", "border"))


def section(title: str, rows: Sequence[Text], width: int) -> list[Text]:
    """Nothing, if there are no rows."""
    return [BLANK, heading(title, width), *rows] if rows else []


def card(title: Text, body: Sequence[Text], width: int, foot: str = "") -> list[Text]:
    """A box around rows that were wrapped to `width - 4`."""

    def edge(left: str, label: Text, right: str) -> Text:
        label = fit(label, min(width_of(label), width - 5))
        inside = [(" ", ""), *label, (" ", "")] if label else []
        return [(left, "border"), *fit(inside, width - 3, ("─", "border")), (right, "border")]

    sides = [[("│ ", "border"), *fit(row, width - 4), (" │", "border")] for row in body]
    return [edge("╭─", title, "╮"), *sides, edge("╰─", [(foot, "muted")] if foot else BLANK, "╯")]


def beside(left: Sequence[Text], right: Sequence[Text]) -> list[Text]:
    """The rows of `left` must be of one width."""
    return [[*one, *other] for one, other in zip_longest(left, right, fillvalue=BLANK)]


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:]
