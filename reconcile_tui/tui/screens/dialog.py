"""A box over the screen: something to read, and perhaps to confirm."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from reconcile_tui.documents.text import shorten, visible
from reconcile_tui.tui.actions import DIALOG, Action, Offer, bindings
from reconcile_tui.tui.screens.keyed import KeyedScreen
from reconcile_tui.tui.typeset import Draw
from reconcile_tui.tui.widgets.page import Page

FAR = 10**9
_FRAME = 3  # rows: the border and the keys


class Box(KeyedScreen, ModalScreen[None], inherit_bindings=False):
    DEFAULT_CSS = """
    Box { align: center middle; background: $background 65%; }
    Box > Vertical {
        width: 100%; max-width: 96; height: auto; max-height: 100%; padding: 0 1;
        background: $surface; border: round $primary; border-title-style: bold;
    }
    Box.wide > Vertical { max-width: 150; }
    Box.-wide > Vertical { margin: 0 4; }
    Box Page { height: auto; }
    """

    def __init__(self, title: str, *, wide: bool = False) -> None:
        super().__init__()
        self._box = Vertical()
        self.retitle(title)
        self.set_class(wide, "wide")

    def retitle(self, title: str) -> None:
        self._box.border_title = Content(visible(shorten(title, 120)))

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self._box:
            yield from self.body()
            yield self.status
            yield self.keys

    def close(self) -> None:
        self.app.pop_screen()

    def do_back(self) -> None:
        self.close()


class Dialog(Box):
    ACTIONS = DIALOG
    BINDINGS: ClassVar[list[BindingType]] = bindings(DIALOG)

    def __init__(
        self,
        title: str,
        draw: Draw,
        verb: str = "",
        then: Callable[[], object] | None = None,
        *,
        wide: bool = False,
    ) -> None:
        """Enter does `verb` by calling `then`. With neither, it only closes."""
        super().__init__(title, wide=wide)
        self.page = Page(draw, room=_FRAME + 1)
        self._verb, self._then = verb, then

    def body(self) -> Iterable[Widget]:
        yield self.page

    def say(self, message: str, tone: str = "") -> None:
        super().say(message, tone)
        self.page.leave(_FRAME + self.status.row_count)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self and self.is_current and not self._verb:
            self.do_back()

    def shows(self, action: Action, choice: Offer) -> bool:
        """Where Enter only closes, Escape stands for both."""
        return choice.available and (action.name != "accept" or bool(self._verb))

    def offer_accept(self) -> Offer:
        return Offer(self._verb)

    def offer_back(self) -> Offer:
        return Offer("cancel" if self._verb else "close")

    def do_accept(self) -> object:
        self.close()
        return self._then and self._then()

    def do_leave(self) -> None:
        self.do_back()

    def do_down(self) -> None:
        self.page.move(1)

    def do_up(self) -> None:
        self.page.move(-1)

    def do_page_down(self) -> None:
        self.page.move(self.page.size.height - 1)

    def do_page_up(self) -> None:
        self.page.move(1 - self.page.size.height)

    def do_top(self) -> None:
        self.page.move(-FAR)

    def do_bottom(self) -> None:
        self.page.move(FAR)

    def do_more(self) -> None:
        self.page.more()
