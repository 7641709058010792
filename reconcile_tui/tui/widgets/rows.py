"""A list with a cursor, which costs the same at any length."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from textual import events
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from reconcile_tui.tui.typeset import BLANK, Text
from reconcile_tui.tui.widgets.painted import Painted

T = TypeVar("T")
_MARGIN = 1  # rows that stay in view around the cursor


@dataclass(frozen=True, slots=True)
class Title:
    """A row that the cursor passes over."""

    draw: Callable[[int], Text]


class Rows(ScrollView, Painted, Generic[T], can_focus=False):
    DEFAULT_CSS = "Rows { overflow-x: hidden; scrollbar-size-vertical: 1; }"

    def __init__(
        self, draw: Callable[[T, int], Text], moved: Callable[[], object], chosen: Callable[[], object]
    ) -> None:
        super().__init__()
        self._draw, self._moved, self._chosen = draw, moved, chosen
        self.rows: Sequence[T | Title] = ()
        self.cursor = 0
        self._painted: dict[int, Text] = {}  # by row of the view
        self._view = 0, 0  # its first row, and its width

    @property
    def current(self) -> T | None:
        row = self.rows[self.cursor] if self.rows else None
        return None if isinstance(row, Title) else row

    def fill(self, rows: Sequence[T | Title], key: Callable[[T], Hashable] | None = None) -> None:
        """With `key`, the cursor stays on its row, and that row stays where it is on screen."""
        old, height, place = self.current, self.cursor - self.scroll_offset.y, 0
        self.rows = rows
        if key and old is not None:
            wanted = key(old)
            found = self.find(lambda row: key(row) == wanted)
            place = self.cursor if found is None else found
        self.cursor = self._nearest(place, 1)
        self.virtual_size = Size(0, len(rows))
        self._scroll(self.cursor - height if key and old is not None else 0)
        self.refresh()
        self._moved()

    def find(self, wanted: Callable[[T], bool], start: int = 0) -> int | None:
        """The first such row from `start`, going round."""
        for step in range(len(self.rows)):
            row = self.rows[index := (start + step) % len(self.rows)]
            if not isinstance(row, Title) and wanted(row):
                return index
        return None

    def redraw(self) -> None:
        """Repaint the rows in view that now read differently."""
        top, width = self.scroll_offset.y, self.scrollable_content_region.width
        for y, painted in self._painted.items():
            if painted != self._text(top + y, width):
                self.refresh(Region(0, y, self.size.width, 1))

    def move(self, rows: int) -> None:
        self.go(self._nearest(self.cursor + rows, 1 if rows > 0 else -1))

    def go(self, index: int) -> None:
        before, self.cursor = self.cursor, index
        self._reveal()
        for row in (before, index):
            self.refresh(Region(0, row - self.scroll_offset.y, self.size.width, 1))
        if index != before:
            self._moved()

    def _nearest(self, index: int, step: int) -> int:
        index = max(0, min(index, len(self.rows) - 1))
        for way in (step, -step):
            for other in range(index, len(self.rows) if way > 0 else -1, way):
                if self.rows and not isinstance(self.rows[other], Title):
                    return other
        return 0

    def _reveal(self) -> None:
        """Past an edge the view jumps by a third, so that most moves repaint two rows only."""
        top, height = self.scroll_offset.y, self.size.height
        if not height:
            return
        margin = min(_MARGIN, (height - 1) // 2)
        lead = max(margin, height // 3)
        if self.cursor - margin < top:
            self._scroll(self.cursor - lead)
        elif self.cursor + margin >= top + height:
            self._scroll(self.cursor + lead + 1 - height)

    def _scroll(self, top: int) -> None:
        self.scroll_to(y=max(top, 0), animate=False, force=True, immediate=True)

    def on_resize(self) -> None:
        self._reveal()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        index = offset.y + self.scroll_offset.y
        if index < len(self.rows) and not isinstance(self.rows[index], Title):
            if event.chain > 1:
                self._chosen()
            else:
                self.go(index)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._view = self.scroll_offset.y, self.scrollable_content_region.width  # too slow for each row
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index, width = y + self._view[0], self._view[1]
        text = self._painted[y] = self._text(index, width)
        return self.paint(text, width, "cursor" if self._is_cursor(index) else "")

    def _is_cursor(self, index: int) -> bool:
        return index == self.cursor and self.current is not None

    def _text(self, index: int, width: int) -> Text:
        if index >= len(self.rows):
            return BLANK
        row = self.rows[index]
        text = row.draw(width - 2) if isinstance(row, Title) else self._draw(row, width - 2)
        return [("▶" if self._is_cursor(index) else " ", "key"), *text]


class MovesRows(Generic[T]):
    """The keys that move the cursor, for whatever holds a list."""

    rows: Rows[T]

    def do_down(self) -> None:
        self.rows.move(1)

    def do_up(self) -> None:
        self.rows.move(-1)

    def do_page_down(self) -> None:
        self.rows.move(self.rows.size.height)

    def do_page_up(self) -> None:
        self.rows.move(-self.rows.size.height)
