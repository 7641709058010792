"""Every line of every memo."""

from collections.abc import Hashable

from reconcile_tui.model import Line
from reconcile_tui.tui.pages.evidence import Evidence
from reconcile_tui.tui.pages.standing import standing_page
from reconcile_tui.tui.pages.words import badge, outcome
from reconcile_tui.tui.review import Case
from reconcile_tui.tui.tabs.tab import Tab, outline
from reconcile_tui.tui.typeset import Text, spread
from reconcile_tui.tui.widgets.rows import Title


class MemoTab(Tab[Line]):
    NAME = "memo"

    def build(self) -> list[Line | Title]:
        return list(outline(self.review.contents.lines, "line"))

    def identity(self, row: Line) -> Hashable:
        return row.id

    def draw_row(self, row: Line, width: int) -> Text:
        cases = self.review.on_line(row)
        kind = (
            "fresh" if not cases else cases[0].finding.kind if cases[0].tier == "finding" else cases[0].tier
        )
        mark = badge(kind)
        note: str = kind if cases and cases[0].tier == "finding" else ""
        if decision := self.review.by_line.get(row.id):
            mark, note = ("✓", "good"), outcome(decision)
        elif not note and row.id in self.review.report.overlaps:
            mark, note = ("+", "muted"), "adds to a rule"
        text = "  " * len(row.context.parents) + row.text
        return spread(
            [mark, (f"{row.line:>4} ", "muted"), (text, "")], [(note and f" {note}", mark[1])], width
        )

    def details(self, row: Line, width: int, height: int | None) -> list[Text]:
        return Evidence(self.review, self.review.case_of_line(row), height).draw(width)

    def empty(self, width: int) -> list[Text]:
        return (
            [[("The memo has no lines yet.", "")]]
            if self.review.contents.memos
            else standing_page(self.review, width)
        )

    def case(self) -> Case | None:
        return self.review.case_of_line(line) if (line := self.rows.current) else None

    def topic(self) -> str | None:
        return line.id if (line := self.rows.current) else None
