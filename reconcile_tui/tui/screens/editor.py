"""Where the reviewer words a rule, a line or a reason."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import TextArea

from reconcile_tui.documents.text import visible, with_lf
from reconcile_tui.errors import ReconcileError
from reconcile_tui.tui.actions import EDITOR, Offer, bindings, off
from reconcile_tui.tui.screens.dialog import Box
from reconcile_tui.tui.typeset import Draw, Text
from reconcile_tui.tui.widgets.page import Page

_OTHER_ROWS = 21


class Field(NamedTuple):
    title: str
    text: str
    when_empty: str  # what leaving it empty means


class _Area(TextArea):
    async def on_key(self, event: events.Key) -> None:
        """Left to bubble, a Backspace would act after the letters that were typed behind it."""
        for binding in Binding.make_bindings(TextArea.BINDINGS):
            if binding.key == event.key:
                event.prevent_default().stop()
                await self.run_action(binding.action)


class Editor(Box):
    ACTIONS = EDITOR
    BINDINGS: ClassVar[list[BindingType]] = bindings(EDITOR)
    DEFAULT_CSS = """
    Editor TextArea, Editor TextArea:focus {
        height: auto; min-height: 3; padding: 0 1; scrollbar-size-vertical: 1;
        background: $background; border: round $border-blurred; border-title-color: $foreground;
    }
    Editor TextArea:last-of-type { max-height: 22vh; }
    Editor TextArea:first-of-type { max-height: 33vh; }
    Editor TextArea:focus { border: heavy $primary; border-title-style: bold; }
    """

    def __init__(
        self,
        title: str,
        context: Draw,
        fields: Sequence[Field],
        confirm: Callable[[list[str]], None],
        outcome: Callable[[str, int], list[Text]] | None = None,
    ) -> None:
        """`confirm` refuses by raising ReconcileError. `outcome` shows what the first field would do."""
        super().__init__(title)
        self._confirm, self._outcome = confirm, outcome
        self._context_page, self._outcome_page = Page(context, room=18), Page()
        self.areas = [_area(field) for field in fields]

    def body(self) -> Iterable[Widget]:
        return self._context_page, *self.areas, self._outcome_page

    def on_mount(self) -> None:
        for area in self.areas:
            area.move_cursor(area.document.end)
        self.set_focus(self.areas[0])
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        if outcome := self._outcome:
            most = max(self.app.size.height - _OTHER_ROWS, 2)  # no key scrolls it
            self._outcome_page.show(lambda width: outcome(self.areas[0].text.strip(), width)[:most])

    @property
    def _area(self) -> TextArea:
        return self.focused if isinstance(self.focused, TextArea) else self.areas[0]

    def do_accept(self) -> None:
        try:
            self._confirm([area.text.strip() for area in self.areas])
        except ReconcileError as error:
            self.complain(ReconcileError(error.problem, error.fix))
        else:
            self.close()

    def offer_next_field(self) -> Offer | None:
        return None if len(self.areas) > 1 else off("There is only this field.")

    def do_next_field(self) -> None:
        self.focus_next()

    def do_clear(self) -> None:
        self._area.clear()

    def do_newline(self) -> None:
        self._area.insert("\n")


def _area(field: Field) -> TextArea:
    area = _Area(
        visible(with_lf(field.text)), placeholder=Content(field.when_empty), highlight_cursor_line=False
    )
    area.border_title = Content(visible(field.title))
    area.cursor_blink = False
    return area
