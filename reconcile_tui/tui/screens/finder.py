"""Type to narrow a list, and choose from it."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, TypeVar

from textual.binding import BindingType
from textual.widget import Widget
from textual.widgets import Input

from reconcile_tui.errors import ReconcileError
from reconcile_tui.tui.actions import FINDER, Offer, bindings
from reconcile_tui.tui.background import in_thread
from reconcile_tui.tui.screens.dialog import Box
from reconcile_tui.tui.typeset import Text
from reconcile_tui.tui.widgets.page import Page
from reconcile_tui.tui.widgets.rows import MovesRows, Rows

T = TypeVar("T")


class Finder(Box, MovesRows[T]):
    ACTIONS = FINDER
    BINDINGS: ClassVar[list[BindingType]] = bindings(FINDER)
    DEFAULT_CSS = """
    Finder > Vertical { height: 100%; max-height: 34; }
    Finder Input, Finder Input:focus {
        height: 2; padding: 0 1; border: none; border-bottom: solid $border-blurred;
        background: $surface; background-tint: $surface 0%;
    }
    Finder Rows { height: 1fr; }
    Finder Page { height: 5; padding: 0 1; border-top: solid $border-blurred; }
    """

    def __init__(
        self,
        title: str,
        hint: str,
        verb: str,
        *,
        find: Callable[[str], Sequence[T]],
        row: Callable[[T, int], Text],
        detail: Callable[[T, int], list[Text]],
        then: Callable[[T], object],
    ) -> None:
        """`find` runs in a worker, one query at a time."""
        super().__init__(title, wide=True)
        self._verb, self._find, self._detail, self._then = verb, find, detail, then
        self.input = Input(placeholder=hint)
        self.input.cursor_blink = False
        self.rows = Rows(row, self._moved, self.do_accept)
        self._page = Page()
        self._answered: str | None = None
        self._busy = self._accepted = False

    def body(self) -> Iterable[Widget]:
        return self.input, self.rows, self._page

    def on_mount(self) -> None:
        self.set_focus(self.input)
        self.on_input_changed()

    def on_input_changed(self) -> None:
        if not self._busy:
            self._busy = True
            self.run_worker(self._answer())

    async def _answer(self) -> None:
        while self._answered != self.input.value:
            await self._look_for(self.input.value)
        self._busy = False
        if self._accepted:
            self.do_accept()

    async def _look_for(self, query: str) -> None:
        self.say("Looking…", "muted")
        try:
            found = await in_thread(lambda: self._find(query))
        except ReconcileError as error:
            found = ()
            self.complain(error)
        else:
            self.say("Nothing matches." if query.strip() and not found else "", "muted")
        self.rows.fill(found)
        self._answered = query

    def _moved(self) -> None:
        row = self.rows.current
        self._page.show(lambda width: [] if row is None else self._detail(row, width)[:4])

    def offer_accept(self) -> Offer:
        return Offer(self._verb)

    def do_accept(self) -> None:
        self._accepted = self._answered != self.input.value  # Enter came ahead of the answer
        if not self._accepted and (row := self.rows.current) is not None and self.app.screen is self:
            self.close()
            self._then(row)
