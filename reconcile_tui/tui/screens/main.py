"""The review screen: header, tabs, status line and keys. What the keys do is in the tabs and the flows."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from reconcile_tui.documents.text import plural
from reconcile_tui.model import Decision
from reconcile_tui.operations.check import Report
from reconcile_tui.tui.actions import MAIN, SIDE_ACTIONS, Action, Offer, bindings, off
from reconcile_tui.tui.flows.causes import Causes
from reconcile_tui.tui.flows.deciding import Deciding
from reconcile_tui.tui.flows.judging import Judging
from reconcile_tui.tui.flows.looking import Looking
from reconcile_tui.tui.flows.recording import Recording
from reconcile_tui.tui.pages.header import header_row, judge_label, tabs_row
from reconcile_tui.tui.pages.help import help_page
from reconcile_tui.tui.review import Case
from reconcile_tui.tui.screens.dialog import Dialog
from reconcile_tui.tui.screens.keyed import KeyedScreen
from reconcile_tui.tui.session import Session
from reconcile_tui.tui.tabs.chain import ChainTab
from reconcile_tui.tui.tabs.files import FilesTab
from reconcile_tui.tui.tabs.findings import FindingsTab
from reconcile_tui.tui.tabs.memo import MemoTab
from reconcile_tui.tui.tabs.runbook import RunbookTab
from reconcile_tui.tui.tabs.tab import Tab
from reconcile_tui.tui.visit import Visit
from reconcile_tui.tui.widgets.bar import Bar, Parts


class MainScreen(KeyedScreen):
    ACTIONS = MAIN
    BINDINGS: ClassVar[list[BindingType]] = bindings(MAIN)
    DEFAULT_CSS = """
    MainScreen > Bar { padding: 0 1; }
    MainScreen > #header, MainScreen > #keys { background: $panel; }
    MainScreen > #tabs { background: $surface; padding: 0 1 0 0; }
    """

    def __init__(self, session: Session, visit: Visit, name: str, reload: Callable[[], object]) -> None:
        super().__init__()
        self.session, self.review, self.visit = session, session.review, visit
        self._workspace_name, self.reload = name, reload
        self.queue = FindingsTab(session, self._cursor_moved)
        self.memo = MemoTab(session, self._cursor_moved)
        self.runbook = RunbookTab(session, self._cursor_moved)
        self.chain = ChainTab(session, self._cursor_moved)
        self.tabs: list[Tab[Any]] = [self.queue, self.memo, self.runbook, self.chain]
        self.tabs.append(FilesTab(session, self._cursor_moved))
        self.tab = next(tab for tab in self.tabs if visit.tab == tab.NAME)
        self.recording, self.judging = Recording(self), Judging(self)
        self._flows = Deciding(self), Causes(self), Looking(self), self.recording, self.judging
        self._header, self._tab_bar = Bar(self._header_rows, id="header"), Bar(self._tab_rows, id="tabs")

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._tab_bar
        yield from self.tabs
        yield self.status
        yield self.keys

    def on_mount(self) -> None:
        self.queue.rebuild()
        self.queue.start()
        self.show(self.tab)

    def begin(self) -> None:
        """Start what a still picture of the screen does without."""
        self.run_worker(self.recording.watch())
        self.judging.start()
        if saved := len(self.review.decisions):
            strays = () if self.review.judging else self.review.strays()
            gone = sum(isinstance(stray, Decision) for stray in strays)
            lost = f" The finding is gone for {gone} of them: see the end of the findings." if gone else ""
            self.say(
                f"Resumed your pass, with {plural(saved, 'saved decision')}.{lost}",
                "warn" if gone else "good",
            )

    def on_unmount(self) -> None:
        self.judging.stop()

    def handlers(self) -> Sequence[object]:
        return self.tab, *self._flows, self

    def shows(self, action: Action, choice: Offer) -> bool:
        """The keys that are used most keep their places, even while they are off."""
        if choice.available or action.name in ("undo", "apply"):
            return True
        case = self.tab.case() if action.name in SIDE_ACTIONS.values() else None
        return case is not None and not case.finding.line.in_runbook

    def _header_rows(self, width: int) -> Parts:
        return [header_row(self._workspace_name, self.review, self.recording.state, width)]

    def _tab_rows(self, width: int) -> Parts:
        judge = judge_label(self.visit.judge, self.judging.progress, self.judging.unavailable, width)
        return [tabs_row(self.tab.NAME, self.review, judge, width)]

    def redraw_bars(self) -> None:
        for bar in (self._header, self._tab_bar, self.keys):
            bar.redraw_soon()

    def _cursor_moved(self) -> None:
        self.keys.redraw_soon()
        if self.review.overruled not in (None, self.tab.decision_id()):
            self.review.overruled = None
            self.call_later(lambda: self.take_report(self.review.report))

    def decisions_changed(self) -> None:
        self.queue.redraw()
        if self.tab is not self.queue:
            self.tab.redraw()
        self.redraw_bars()

    def take_report(self, report: Report) -> None:
        self.review.update(report, self.tab.decision_id())
        for tab in self.tabs:
            tab.outdated = True
        self.show(self.tab)

    def show(self, tab: Tab[Any]) -> None:
        self.tab, self.visit.tab = tab, tab.NAME
        for other in self.tabs:
            other.display = other is tab
        if tab.outdated:
            tab.rebuild()
        else:
            tab.redraw()
        self.redraw_bars()

    def show_line(self, line: str) -> None:
        """In the queue, if the reviewer is there and the line is too."""
        if self.tab is not self.queue or not self.queue.go_to(
            lambda row: isinstance(row, Case) and row.tier != "behind" and row.finding.line.id == line
        ):
            self.show(self.memo)
            self.memo.go_to(lambda row: row.id == line)

    def show_decision(self, decision: Decision) -> None:
        if self.tab is self.memo:
            self.memo.go_to(lambda row: row.id == decision.line)
        self.queue.go_to(lambda row: self.queue.identity(row) == decision.finding)

    def do_findings(self) -> None:
        self.show(self.queue)

    def do_memo(self) -> None:
        self.show(self.memo)

    def do_runbook(self) -> None:
        self.show(self.runbook)

    def do_chain(self) -> None:
        self.show(self.chain)

    def do_files(self) -> None:
        self.show(self.tabs[-1])

    def do_next_tab(self) -> None:
        self.show(self.tabs[(self.tabs.index(self.tab) + 1) % len(self.tabs)])

    def do_previous_tab(self) -> None:
        self.show(self.tabs[self.tabs.index(self.tab) - 1])

    def do_back(self) -> None:
        self.show(self.queue)

    def do_reload(self) -> None:
        self.reload()

    def offer_theme(self) -> Offer | None:
        return off("Without colour, the terminal's own theme is used.") if self.app.theme == "plain" else None

    def do_theme(self) -> None:
        self.app.theme = "light" if self.app.theme == "dark" else "dark"

    def do_help(self) -> object:
        return self.app.push_screen(
            Dialog("Keys, for the row that you are on", help_page(self.offer), wide=True)
        )
