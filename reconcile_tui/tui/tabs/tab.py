"""What all tabs share: a list, and the details of the row under its cursor."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.containers import Container

from reconcile_tui.documents.text import plural
from reconcile_tui.model import Line, Rule
from reconcile_tui.tui.actions import Offer, off
from reconcile_tui.tui.review import Case
from reconcile_tui.tui.screens.dialog import FAR, Dialog
from reconcile_tui.tui.session import Session
from reconcile_tui.tui.typeset import Text, tail
from reconcile_tui.tui.widgets.page import Page
from reconcile_tui.tui.widgets.rows import MovesRows, Rows, Title

T = TypeVar("T")
Item = TypeVar("Item", Line, Rule)


class Tab(Container, MovesRows[T]):
    NAME: ClassVar[str]
    SCOPED_CSS = False  # the screen holds the class that says how wide it is
    DEFAULT_CSS = """
    Tab { layout: horizontal; height: 1fr; }
    Tab > Rows { width: 38%; max-width: 76; height: 100%; border-right: solid $border-blurred; }
    Tab > Page { width: 1fr; max-width: 140; height: 100%; padding: 0 1; }
    .-wide Tab > Rows { padding: 1 0 0 0; }
    .-wide Tab > Page { padding: 1 1 0 1; }
    .-narrow Tab { layout: vertical; }
    .-narrow Tab > Rows {
        width: 100%; max-width: 100%; height: 35%; border-right: none; border-bottom: solid $border-blurred;
    }
    .-narrow Tab > Page { width: 100%; height: 1fr; }
    """

    def __init__(self, session: Session, moved: Callable[[], None]) -> None:
        super().__init__()
        self.session, self.review = session, session.review
        self._tell = moved
        self.rows: Rows[T] = Rows(self.draw_row, self._moved, self.do_open)
        self.page = Page()
        self.outdated = True
        self._shown: Hashable = None

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.page

    def build(self) -> Sequence[T | Title]:
        raise NotImplementedError

    def identity(self, row: T) -> Hashable:
        """What stays the same of a row when the list is built again."""
        raise NotImplementedError

    def draw_row(self, row: T, width: int) -> Text:
        raise NotImplementedError

    def details(self, row: T, width: int, height: int | None) -> list[Text]:
        """Without `height`, nothing is left out."""
        raise NotImplementedError

    def empty(self, width: int) -> list[Text]:
        return []

    def case(self) -> Case | None:
        """What the deciding keys act on."""
        return None

    def decision_id(self) -> str | None:
        return case.id if (case := self.case()) else None

    def topic(self) -> str | None:
        """What `why` is asked about."""
        return None

    def rebuild(self) -> None:
        self.outdated = False
        self.rows.fill(self.build(), self.identity)

    def redraw(self) -> None:
        """The decisions have changed."""
        self.rows.redraw()
        self._moved()

    def advance(self) -> None:
        """Go on from a row that was just decided."""

    def go_to(self, wanted: Callable[[T], bool]) -> bool:
        if (index := self.rows.find(wanted)) is not None:
            self.rows.go(index)
        return index is not None

    def _moved(self) -> None:
        row = self.rows.current
        shown, self._shown = self._shown, None if row is None else self.identity(row)
        if row is None:
            self.page.show(self.empty)
        else:
            self.page.show(
                lambda width: self.details(row, width, self.page.size.height), keep_place=shown == self._shown
            )
        self._tell()

    def offer_open(self) -> Offer | None:
        return off("There is no row to open.") if self.rows.current is None else None

    def do_open(self) -> object:
        row = self.rows.current
        assert row is not None
        return self.app.push_screen(
            Dialog("Details", lambda width: self.details(row, width, None), wide=True)
        )

    def do_top(self) -> None:
        self.rows.move(-FAR)

    def do_bottom(self) -> None:
        self.rows.move(FAR)

    def do_more(self) -> None:
        self.page.more()


def title(words: str, aside: str = "", style: str = "heading") -> Title:
    return Title(lambda width: [(words, style), (f"  {aside}", "muted")])


def _file_title(path: str, aside: str) -> Title:
    return Title(lambda width: [(tail(path, width - len(aside)), "heading"), (aside, "muted")])


def outline(items: Sequence[Item], noun: str) -> Iterator[Item | Title]:
    """Under their files and headings."""
    for path, in_file in groupby(items, lambda item: item.path):
        members = list(in_file)
        yield _file_title(path, f"  {plural(len(members), noun)}")
        for headings, under in groupby(members, lambda item: item.context.headings):
            yield from [title(f"  {headings[-1]}", style="accent")] if headings else []
            yield from under
