"""The keys that look things up: search, why, and picking a rule for a line."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from reconcile_tui.documents.text import normalise, shorten
from reconcile_tui.judges.retrieval import Index
from reconcile_tui.model import Rule
from reconcile_tui.operations.lookup.search import Hit, Searcher
from reconcile_tui.operations.lookup.why import why
from reconcile_tui.tui.actions import Offer, key_of, off
from reconcile_tui.tui.pages.lookup import hit_detail, hit_row, tree_rows
from reconcile_tui.tui.pages.words import unwrapped
from reconcile_tui.tui.screens.finder import Finder
from reconcile_tui.tui.screens.pending import PendingDialog, Prepared
from reconcile_tui.tui.typeset import Text, prose

if TYPE_CHECKING:
    from reconcile_tui.tui.screens.main import MainScreen

_HITS = 100


class _Pairing(NamedTuple):
    rule: Rule | None


class Looking:
    def __init__(self, screen: "MainScreen") -> None:
        self.screen, self.session, self.review = screen, screen.session, screen.session.review
        self._searcher: tuple[object, Searcher] | None = None

    def _search(self, query: str) -> list[Hit]:
        report = self.review.report
        if not self._searcher or self._searcher[0] is not report:
            # By meaning only once the model is in use: loading it would hold up the first search.
            meaning = report.judge == "model" and not self.screen.judging.progress
            self._searcher = report, Searcher(report, self.session.blocks, meaning=meaning)
        return self._searcher[1].search(query, _HITS)

    def do_search(self) -> object:
        hint = "Words in the memo, the runbook, its changelog or retired lines"
        finder = Finder(
            "Search", hint, "go there", find=self._search, row=hit_row, detail=hit_detail, then=self._go
        )
        return self.screen.app.push_screen(finder)

    def _go(self, hit: Hit) -> None:
        screen = self.screen
        if line := hit.memo_line:
            screen.show_line(line.id)
        elif entry := hit.rule or hit.change:
            screen.show(screen.runbook)
            screen.runbook.go_to(lambda row: row is entry)
        elif hit.block:
            screen.chain.wanted, screen.chain.outdated = hit.block.hash, True
            screen.show(screen.chain)
        else:
            self._why(hit.id)

    def offer_why(self) -> Offer | None:
        return (
            None
            if self.screen.tab.topic()
            else off("There is no line, rule or file on this row to ask about.")
        )

    def do_why(self) -> object:
        return self._why(self.screen.tab.topic() or "")

    def _why(self, thing: str) -> object:
        def prepare() -> Prepared:
            node = why(self.review.report, self.session.blocks, thing)
            return Prepared(lambda width: tree_rows(node, width))

        return self.screen.app.push_screen(PendingDialog("Why", "Reading the history…", prepare))

    def offer_pair(self) -> Offer | None:
        case = self.screen.tab.case()
        if not case or case.finding.line.in_runbook:
            return off("Go to a memo line first: press 2 for all of them.")
        if case.id in self.review.decisions:
            return off(f"This is decided against its rule. Drop the decision first, with {key_of('drop')}.")
        return None

    def do_pair(self) -> object:
        case, rules = self.screen.tab.case(), self.review.contents.rules
        assert case
        line, index = case.finding.line, cache(lambda: Index(f"{rule.text} {rule.id}" for rule in rules))

        def find(query: str) -> list[_Pairing]:
            """Until something is typed, the rules nearest to the line come first."""
            asked = normalise(query)
            near = [place for place, _ in index().search(asked or line.text, len(rules))]
            holding = [
                place for place, rule in enumerate(rules) if asked in normalise(f"{rule.text} #{rule.id}")
            ]
            found = [
                _Pairing(rules[place]) for place in dict.fromkeys(holding + near if asked else near + holding)
            ]
            return found if asked else [*found[:1], _Pairing(None), *found[1:]]

        def pair(chosen: _Pairing) -> None:
            self.review.rules[case.id] = chosen.rule
            self.screen.decisions_changed()
            self.screen.say("Nothing is decided yet: now say which side lost.")

        title, hint = f"Set against a rule: {shorten(line.text, 50)}", "Words in the rule, or its id"
        return self.screen.app.push_screen(
            Finder(title, hint, "choose", find=find, row=_row, detail=_detail, then=pair)
        )


def _row(pairing: _Pairing, width: int) -> Text:
    return [(f" {pairing.rule.text}", "")] if pairing.rule else [(" (no rule)", "muted")]


def _detail(pairing: _Pairing, width: int) -> list[Text]:
    if not (rule := pairing.rule):
        return prose(f"The line stands alone, so {key_of('runbook_loses')} promotes it to a new rule.", width)
    return [
        [(f"{rule.path}:{rule.line}", "accent"), (f"  #{rule.id}", "muted")],
        *prose(unwrapped(rule), width),
    ]
