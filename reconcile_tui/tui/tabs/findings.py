"""The queue."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Literal

from reconcile_tui.model import Decision
from reconcile_tui.tui.actions import Offer, off
from reconcile_tui.tui.pages.evidence import Evidence, decision_rows
from reconcile_tui.tui.pages.notices import hint
from reconcile_tui.tui.pages.standing import standing_page, standing_title
from reconcile_tui.tui.pages.words import badge, outcome
from reconcile_tui.tui.review import Case
from reconcile_tui.tui.tabs.tab import Tab
from reconcile_tui.tui.typeset import BLANK, Text, card, prose, spread
from reconcile_tui.tui.widgets.rows import Title

# A decision stands alone once its finding is gone. The end comes after the findings, before what is optional.
Row = Case | Decision | Literal["end"]
_GROUPS = {"doubtful": "worth a look", "picked": "picked by you", "gone": "saved, but no longer found"}
_DECIDED = ("picked", "gone")


class FindingsTab(Tab[Row]):
    NAME = "findings"
    DEFAULT_CSS = """
    FindingsTab.bare > Rows { display: none; }
    FindingsTab.bare > Page { padding: 1 2; }
    """
    _strays: Sequence[Case | Decision] = ()

    def build(self) -> list[Row | Title]:
        cases = self.review.cases.values()
        self._strays = sorted(self.review.strays(), key=_group, reverse=True)
        return [
            *self._grouped([case for case in cases if case.tier == "finding"]),
            *self._grouped(self._strays),
            "end",
            *self._grouped([case for case in cases if case.tier != "finding"]),
        ]

    def _grouped(self, rows: Sequence[Case | Decision]) -> Iterator[Row | Title]:
        for name, group in groupby(rows, _group):
            members = list(group)
            yield Title(partial(self._title, name, frozenset(map(self.identity, members))))
            yield from members

    def _title(self, name: str, members: frozenset[Hashable], width: int) -> Text:
        mark, colour = badge(name)
        done = len(members & self.review.decisions.keys())
        count = (
            f"{done:,} of {len(members):,} decided" if done and name not in _DECIDED else f"{len(members):,}"
        )
        return [(f"{mark} {_GROUPS.get(name, name).upper()}", f"{colour} strong"), (f"  {count}", "muted")]

    def identity(self, row: Row) -> Hashable:
        return row.id if isinstance(row, Case) else row.finding if isinstance(row, Decision) else row

    def draw_row(self, row: Row, width: int) -> Text:
        if isinstance(row, str):
            return [("── ", "border"), *standing_title(self.review), (" ──", "border")]
        key, text = (row.id, row.finding.line.text) if isinstance(row, Case) else (row.finding, row.line_text)
        if decision := self.review.decisions.get(key):
            mark, colour = ("! ", "warn") if key in self.review.unfit else ("✓ ", "good")
            return spread([(mark, colour), (text, "muted")], [(f" {outcome(decision)}", colour)], width)
        return spread([("  ", ""), (text, "")], [(" skipped" * (key in self.review.skipped), "muted")], width)

    def details(self, row: Row, width: int, height: int | None) -> list[Text]:
        if isinstance(row, Case):
            return Evidence(self.review, row, height).draw(width)
        if isinstance(row, str):
            return standing_page(self.review, width)
        unfit = self.review.unfit.get(row.finding)
        fate = "" if unfit else " The line is unchanged, so the decision still applies."
        return [
            *prose(f"You decided on this as {row.kind}, and that finding is gone.{fate}", width),
            *decision_rows(row, unfit, width),
            *card(
                [("As it was", "strong"), (f" {row.path}", "muted")], prose(row.line_text, width - 4), width
            ),
            BLANK,
            *hint("drop", "Drop this decision.", width),
        ]

    def case(self) -> Case | None:
        return row if isinstance(row := self.rows.current, Case) else None

    def decision_id(self) -> str | None:
        return row.finding if isinstance(row := self.rows.current, Decision) else super().decision_id()

    def topic(self) -> str | None:
        row = self.rows.current
        return (
            row.finding.line.id if isinstance(row, Case) else row.line if isinstance(row, Decision) else None
        )

    def rebuild(self) -> None:
        super().rebuild()
        self.set_class(len(self.rows.rows) == 1, "bare")

    def redraw(self) -> None:
        if sorted(self.review.strays(), key=_group, reverse=True) != self._strays:
            self.rebuild()
        else:
            super().redraw()

    def start(self) -> None:
        self.go_to(lambda row: row == "end" or self._is_open(row, "finding"))

    def advance(self) -> None:
        """Only the reviewer leaves the findings for the optional groups, whose lines are mostly healthy."""
        tier = case.tier if (case := self.case()) and case.tier != "picked" else "finding"
        for wanted in (tier, "finding"):
            if (
                index := self.rows.find(partial(self._is_open, tier=wanted), self.rows.cursor + 1)
            ) is not None:
                self.rows.go(index)
                return
        self.go_to(lambda row: row == "end")

    def _is_open(self, row: Row, tier: str) -> bool:
        review = self.review
        return (
            isinstance(row, Case)
            and row.tier == tier
            and not (row.id in review.decisions or row.id in review.skipped)
        )

    def offer_open(self) -> Offer | None:
        return off("There is no more to show of this row.") if self.rows.current == "end" else None

    def offer_skip(self) -> Offer | None:
        return None if self.case() else off("There is no finding here to skip.")

    def do_skip(self) -> None:
        case = self.case()
        assert case
        self.review.skipped.add(case.id)
        self.redraw()
        self.advance()


def _group(row: Case | Decision) -> str:
    if isinstance(row, Decision):
        return "gone"
    return row.finding.kind if row.tier == "finding" else row.tier
