"""Every rule, then the changelog."""

from collections.abc import Hashable

from reconcile_tui.documents.memo.reading import rule_as_line
from reconcile_tui.documents.text import plural
from reconcile_tui.model import Change, Rule
from reconcile_tui.operations.lookup.search import rule_name
from reconcile_tui.tui.pages.changes import change_rows, change_title
from reconcile_tui.tui.pages.evidence import Evidence
from reconcile_tui.tui.pages.words import outcome
from reconcile_tui.tui.review import Case
from reconcile_tui.tui.tabs.tab import Tab, outline, title
from reconcile_tui.tui.typeset import BLANK, Text, prose, spread
from reconcile_tui.tui.widgets.rows import Title


class RunbookTab(Tab[Rule | Change]):
    NAME = "runbook"

    def build(self) -> list[Rule | Change | Title]:
        rows: list[Rule | Change | Title] = [*outline(self.review.contents.rules, "rule")]
        for runbook in self.review.contents.runbooks:
            if runbook.changes:
                rows.append(title(f"Changelog of {runbook.path}", plural(len(runbook.changes), "change")))
                rows += reversed(runbook.changes)
        return rows

    def identity(self, row: Rule | Change) -> Hashable:
        return (row.path, row.id) if isinstance(row, Rule) else (row.path, row.id, row.rule)

    def draw_row(self, row: Rule | Change, width: int) -> Text:
        if isinstance(row, Change):
            return [("  ", ""), *change_title(row), (f"  {row.note}", "muted")]
        mark, note = (" ", "warn"), ""
        if decision := self.review.by_line.get(rule_as_line(row).id):
            mark, note = ("✓", "good"), f" {outcome(decision)}"
        elif count := sum(case.tier == "finding" for case in self.review.on_rule(row)):
            note = f" {plural(count, 'finding')}"
        return spread([mark, (f"{row.line:>4} ", "muted"), (row.text, "")], [(note, mark[1])], width)

    def details(self, row: Rule | Change, width: int, height: int | None) -> list[Text]:
        if isinstance(row, Rule):
            return Evidence(self.review, self.review.case_of_rule(row), height).draw(width)
        places = [f"{row.path}:{row.line}" if row.logged else "Only git knows of this change"]
        places += [f"commit {row.commit[:7]}"] if row.commit else []
        return [*change_rows(row, width, True), BLANK, *prose(" · ".join(places), width, "muted")]

    def empty(self, width: int) -> list[Text]:
        return [[("The runbook has no rules yet.", "")]]

    def case(self) -> Case | None:
        return self.review.case_of_rule(row) if isinstance(row := self.rows.current, Rule) else None

    def topic(self) -> str | None:
        row = self.rows.current
        return rule_name(row) if isinstance(row, Rule) else row.id if row else None
