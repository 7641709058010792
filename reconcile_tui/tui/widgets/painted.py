"""The one place where text becomes what is on screen."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from textual.filter import LineFilter
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from reconcile_tui.tui.themes import style_of
from reconcile_tui.tui.typeset import Text, fit


class Painted(Widget):
    _look = ("dark", Style())

    def get_line_filters(self) -> Sequence[LineFilter]:
        """They translate the terminal's own colours, which only the plain theme has."""
        return super().get_line_filters() if self.app.theme == "plain" else ()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._look = self.app.theme, self.rich_style  # too slow to ask for on each row
        return super().render_lines(crop)

    def paint(self, text: Text, width: int, over: str = "") -> Strip:
        """`over` is a style for the whole row."""
        spans = fit(text, width)
        return Strip(
            [Segment(words, style_of(f"{names} {over}", *self._look)) for words, names in spans], width
        )
