"""A few rows whose parts can be clicked: the header, the tabs and the keys."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.strip import Strip

from reconcile_tui.tui.typeset import Text, width_of
from reconcile_tui.tui.widgets.painted import Painted


class Part(NamedTuple):
    text: Text
    action: str = ""


Parts = Sequence[Sequence[Part]]


class Bar(Painted):
    DEFAULT_CSS = "Bar { height: 1; }"

    def __init__(self, draw: Callable[[int], Parts], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw
        self._rows: Parts = ()
        self._due = False

    @property
    def row_count(self) -> int:
        return len(self._rows) or 1

    def redraw_soon(self) -> None:
        """Once, however often one key asks for it."""
        self._due = self._due or self.call_later(self.redraw)

    def redraw(self) -> None:
        self._due = False
        if self.size.width and (rows := self._draw(self.size.width)) != self._rows:
            if len(rows) != self.row_count:
                self.styles.height = len(rows)
            self._rows = rows
            self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        text = [span for part in self._rows[y] for span in part.text] if y < len(self._rows) else []
        return self.paint(text, self.size.width)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None or offset.y >= len(self._rows):
            return
        x = offset.x
        for part in self._rows[offset.y]:
            if (x := x - width_of(part.text)) < 0:
                if part.action:
                    self.app.call_later(self.screen.run_action, f"act('{part.action}')")
                return
