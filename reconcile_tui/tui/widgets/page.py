"""Rows of text that are typeset to the widget's width, and scroll."""

from textual.geometry import Region, Size
from textual.strip import Strip

from reconcile_tui.tui.typeset import BLANK, Draw, Text, spread
from reconcile_tui.tui.widgets.painted import Painted


class Page(Painted):
    """A scroll bar that came and went would cost a layout on each key, so its last row says what is left."""

    def __init__(self, draw: Draw | None = None, *, room: int = 0) -> None:
        """Where its height is auto, it leaves `room` rows of the screen to others."""
        super().__init__()
        self._draw = draw
        self._room = room
        self._width = -1
        self._rows: list[Text] = []
        self._in_view: list[Text] = []
        self.top = 0

    def show(self, draw: Draw, *, keep_place: bool = False) -> None:
        self._draw, self._width = draw, -1
        self.top = self.top if keep_place else 0
        self.refresh(layout=self.styles.is_auto_height)

    def leave(self, room: int) -> None:
        if room != self._room:
            self._room = room
            self.refresh(layout=True)

    def rows(self, width: int) -> list[Text]:
        if width != self._width:
            self._width, self._rows = width, self._draw(width) if self._draw and width > 0 else []
        return self._rows

    @property
    def _last_top(self) -> int:
        return max(len(self.rows(self.size.width)) - self.size.height, 0)

    def move(self, rows: int) -> None:
        self.top = max(0, min(min(self.top, self._last_top) + rows, self._last_top))
        self.refresh()

    def more(self) -> None:
        self.move(max(self.size.height - 2, 1) if self.top < self._last_top else -self.top)

    def on_mouse_scroll_down(self) -> None:
        self.move(2)

    def on_mouse_scroll_up(self) -> None:
        self.move(-2)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return min(len(self.rows(width)), max(viewport.height - self._room, 2))

    def render_lines(self, crop: Region) -> list[Strip]:
        width, height = self.size  # too slow to ask for on each row
        rows = self.rows(width)
        top = min(self.top, self._last_top)
        self._in_view = rows[top : top + height]
        if self._in_view and (below := len(rows) - top - height) > 0:
            more: Text = [(f"↓ {below + 1} more rows: ", "muted"), ("space", "key")]
            self._in_view[-1] = spread(BLANK, more, width)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self.paint(self._in_view[y] if y < len(self._in_view) else BLANK, self._width)
