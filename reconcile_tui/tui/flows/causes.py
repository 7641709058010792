"""The keys that decide on every line with one cause, after showing the count."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from reconcile_tui.documents.text import plural
from reconcile_tui.model import Finding, Side
from reconcile_tui.operations.garbage_pass.decisions import choices, decide
from reconcile_tui.tui.actions import Offer, key_of, off
from reconcile_tui.tui.flows.deciding import NO_CASE
from reconcile_tui.tui.pages.changes import changes_rows
from reconcile_tui.tui.pages.words import word_diff
from reconcile_tui.tui.review import Case
from reconcile_tui.tui.screens.dialog import Dialog
from reconcile_tui.tui.typeset import Text, prose, section, tail, wrap

if TYPE_CHECKING:
    from reconcile_tui.tui.screens.main import MainScreen


class Causes:
    def __init__(self, screen: "MainScreen") -> None:
        self.screen, self.session, self.review = screen, screen.session, screen.session.review

    def _group(self, lost: Side, *, fix: bool = False) -> list[Case]:
        case = self.screen.tab.case()
        cases = self.review.with_same_cause(case) if case else []
        if lost == "none":
            return cases
        return [one for one in cases if self._editable(one.finding) and (one.finding.replacement or not fix)]

    def _editable(self, finding: Finding) -> bool:
        return choices(finding, self.review.contents)["memo"].available

    def _offer(self, verb: str, lost: Side, *, fix: bool = False) -> Offer:
        if not (case := self.screen.tab.case()):
            return NO_CASE
        finding = self.review.finding(case)
        if not self.session.first.complete:
            return off("Not every line has been judged yet, so the count is not known.")
        if lost == "memo" and case.tier == "behind":
            return off(
                f"Being behind is no reason to change them all. {key_of('keep_all')} confirms them together."
            )
        if not (choice := choices(finding, self.review.contents)[lost]).available:
            return off(choice.effect)
        if fix and not finding.replacement:
            return off("No fix is suggested for this line.")
        if (count := len(self._group(lost, fix=fix))) < 2:
            return off("No other undecided finding shares its cause.")
        verb = "confirm" if case.tier == "behind" else verb
        return Offer(
            f"{verb} {count:,}",
            f"{verb.title()} the {count:,} lines with this cause, once you have seen the list.",
        )

    def offer_retire_all(self) -> Offer:
        return self._offer("retire", "memo")

    def do_retire_all(self) -> object:
        return self._ask(self.offer_retire_all(), "memo")

    def offer_keep_all(self) -> Offer:
        return self._offer("keep", "none")

    def do_keep_all(self) -> object:
        return self._ask(self.offer_keep_all(), "none")

    def offer_rewrite_all(self) -> Offer:
        return self._offer("fix", "memo", fix=True)

    def do_rewrite_all(self) -> object:
        return self._ask(self.offer_rewrite_all(), "memo", fix=True)

    def _ask(self, offer: Offer, lost: Side, *, fix: bool = False) -> object:
        review, cases = self.review, self._group(lost, fix=fix)
        findings = [review.finding(case) for case in cases]

        def confirm() -> None:
            self.session.decide(
                *(
                    decide(review.report, one, lost, text=one.replacement if fix else None, reason=reason)
                    for one in findings
                )
            )
            self.screen.decisions_changed()
            self.screen.tab.advance()
            self.screen.say(f"Saved {plural(len(cases), 'decision')}. One undo takes them all back.", "good")

        key = self.screen.tab.decision_id() or ""
        reason = review.decisions[key].reason if key in review.decisions else review.reasons.get(key, "")
        title, verb = f"{offer.label.capitalize()} lines?", f"{offer.label} lines"
        dialog = Dialog(title, lambda width: _page(findings, lost, fix, width), verb, confirm, wide=True)
        return self.screen.app.push_screen(dialog)


def _page(findings: list[Finding], lost: Side, fix: bool, width: int) -> list[Text]:
    if findings[0].kind == "behind":
        said = (
            "You confirm that these lines are still true after the changes below. Their stamps move forward."
        )
    else:
        said = f"They share one cause: “{findings[0].cause}”"
    # A keep moves the stamp past these, so the reviewer must have been shown them.
    ages = {id(one.line.unseen): one.line.unseen for one in findings if lost == "none" or fix}
    oldest_first = sorted(ages.values(), key=len, reverse=True)
    changes = list({id(change): change for unseen in oldest_first for change in unseen}.values())[::-1]
    listed = section(plural(len(findings), "line"), list(_listed(findings, fix, width)), width)
    title = f"{plural(len(changes), 'change')} since the oldest of them"
    since = section(title, changes_rows(changes, width, None), width)
    return [*prose(said, width), *(since + listed if findings[0].kind == "behind" else listed + since)]


def _listed(findings: list[Finding], fix: bool, width: int) -> Iterator[Text]:
    in_order = sorted(findings, key=lambda one: (one.line.path, one.line.line))
    for path, in_file in groupby(in_order, lambda one: one.line.path):
        yield [(tail(path, width), "accent")]
        for one in in_file:
            number: Text = [(f"{one.line.line:>5}  ", "muted")]
            if fix:
                yield from wrap(word_diff(one.line.text, one.replacement or "", brief=True), width, number)
            else:
                yield [*number, (one.line.text, "")]
