"""A dialog whose page takes a while to work out. It cannot be confirmed before it is shown."""

from collections.abc import Callable
from typing import NamedTuple

from reconcile_tui.errors import ReconcileError
from reconcile_tui.tui.actions import Offer, off
from reconcile_tui.tui.background import in_thread
from reconcile_tui.tui.pages.notices import failure_page
from reconcile_tui.tui.screens.dialog import Dialog
from reconcile_tui.tui.typeset import Draw, prose


class Prepared(NamedTuple):
    draw: Draw
    verb: str = ""
    then: Callable[[], object] | None = None


class PendingDialog(Dialog):
    def __init__(self, title: str, waiting: str, prepare: Callable[[], Prepared], comfort: str = "") -> None:
        """`comfort` follows the message, if `prepare` fails."""
        super().__init__(title, lambda width: prose(waiting, width, "muted"), wide=True)
        self._prepare, self._comfort = prepare, comfort
        self._ready = False

    def on_mount(self) -> None:
        self.run_worker(self._fill())

    async def _fill(self) -> None:
        try:
            draw, self._verb, self._then = await in_thread(self._prepare)
        except ReconcileError as error:
            draw = failure_page(error, self._comfort)
        self._ready = True
        self.page.show(draw)
        self.say("")
        self.keys.redraw()

    def offer_accept(self) -> Offer:
        return super().offer_accept() if self._ready else off("One moment: there is nothing to confirm yet.")
