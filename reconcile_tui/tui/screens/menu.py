"""Choose one of a few options."""

from collections.abc import Callable, Iterable, Sequence

from textual.widget import Widget

from reconcile_tui.tui.actions import Offer
from reconcile_tui.tui.screens.dialog import Dialog
from reconcile_tui.tui.typeset import BLANK, Text, prose
from reconcile_tui.tui.widgets.rows import Rows


class Menu(Dialog):
    DEFAULT_CSS = "Menu Rows { height: auto; } Menu Page { min-height: 4; }"

    def __init__(
        self, title: str, options: Sequence[Offer], chosen: str, then: Callable[[str], object]
    ) -> None:
        super().__init__(title, self._effect, "choose", lambda: then(self._option.label))
        self._options, self._chosen = options, chosen
        self.rows = Rows(self._row, lambda: self.page.show(self._effect), self._clicked)

    def body(self) -> Iterable[Widget]:
        return self.rows, self.page

    def on_mount(self) -> None:
        self.rows.fill(self._options)
        self.rows.go(self.rows.find(lambda option: option.label == self._chosen) or 0)

    @property
    def _option(self) -> Offer:
        return self._options[self.rows.cursor]

    def _row(self, option: Offer, width: int) -> Text:
        in_use = " (in use)" if option.label == self._chosen else ""
        return [(f" {option.label}", "" if option.available else "off"), (in_use, "muted")]

    def _effect(self, width: int) -> list[Text]:
        return [BLANK, *prose(self._option.effect, width, "muted")]

    def _clicked(self) -> None:
        self.app.call_later(self.action_act, "accept")

    def offer_accept(self) -> Offer:
        return self._option._replace(label="choose")

    def do_down(self) -> None:
        self.rows.move(1)
        self.keys.redraw()

    def do_up(self) -> None:
        self.rows.move(-1)
        self.keys.redraw()
