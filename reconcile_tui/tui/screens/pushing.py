"""A dialog that says what is not safe yet, and offers to push: after a write, and on the way out."""

from collections.abc import Callable

from reconcile_tui.operations.persistence import Persistence
from reconcile_tui.tui.actions import Offer, off
from reconcile_tui.tui.screens.dialog import Dialog
from reconcile_tui.tui.typeset import BLANK, Draw, sentence


class PushDialog(Dialog):
    def __init__(
        self,
        title: str,
        draw: Draw,
        state: Persistence | None,
        push: Callable[[], str] | None,
        *,
        closed: Callable[[], object] | None = None,
        leave: Callable[[], object] | None = None,
    ) -> None:
        """`closed` follows however it closes. With `leave` it is a question, and Escape stays."""
        super().__init__(title, lambda width: [*draw(width), BLANK], "quit anyway" if leave else "", leave)
        self._state, self._push, self._afterwards, self._leave = state, push, closed, leave

    def on_mount(self) -> None:
        self.say("")

    def say(self, message: str, tone: str = "") -> None:
        if not message and self._state and self._state.summary:
            message, tone = f"{sentence(self._state.summary)}.", "warn"
        super().say(message, tone)

    def close(self) -> None:
        super().close()
        if self._afterwards:
            self._afterwards()

    def offer_back(self) -> Offer:
        return Offer("stay" if self._leave else "close")

    def do_leave(self) -> None:
        self.do_accept()

    def offer_push(self) -> Offer:
        return (
            Offer("push and quit" if self._leave else "push")
            if self._push
            else off("There is nothing to push.")
        )

    def do_push(self) -> None:
        assert self._push
        said = self._push()
        self._push = self._state = None
        self.say(said, "good")
        self.keys.redraw()
        if self._leave:
            self._leave()
