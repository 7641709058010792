"""The evidence for one finding: the line beside its rule, the reason, and what changed since the stamp."""

from collections.abc import Sequence
from dataclasses import dataclass

from reconcile_tui.documents.stamps import format_stamp
from reconcile_tui.documents.text import plural, shorten
from reconcile_tui.model import VERDICTS, Change, Decision, Finding, Line, Rule, Side
from reconcile_tui.operations.garbage_pass.decisions import choices
from reconcile_tui.tui.actions import SIDE_ACTIONS, key_of
from reconcile_tui.tui.pages.changes import changes_rows
from reconcile_tui.tui.pages.words import badge, marked, outcome, unwrapped, word_diff
from reconcile_tui.tui.review import Case, Review
from reconcile_tui.tui.typeset import BLANK, Text, beside, bullets, card, prose, section, spread, tail, wrap

_NEWER = {
    "runbook": "The rule is newer than the line. ",
    "memo": "The line is newer than the rule. ",
    None: "Neither is known to be the newer. ",
}
_HEALTHY = ("fresh", "behind")  # their marked words are what they add to a rule
_SIDE_BY_SIDE = 56  # columns


@dataclass
class Evidence:
    review: Review
    case: Case
    height: int | None  # of the pane that it should fit; None shows everything

    def __post_init__(self) -> None:
        self.finding = self.review.finding(self.case)
        self.contents = self.review.contents
        self.roomy = self.height is None or self.height > 20

    def draw(self, width: int) -> list[Text]:
        gap = [BLANK] * self.roomy
        rows = [*self._verdict(width), *gap, *self._cards(width), *self._advice(width)]
        for title, body in self._sections(width):
            rows += section(title, body, width)[0 if gap else 1 :]
        return rows

    def _verdict(self, width: int) -> list[Text]:
        finding, decision = self.finding, self.review.decisions.get(self.case.id)
        mark, colour = badge(finding.kind)
        doubt = "perhaps " if self.case.tier == "doubtful" else ""
        name = "rule" if finding.kind == "fresh" and finding.line.in_runbook else finding.kind
        judged = finding.kind in VERDICTS and finding.judge != "reviewer"
        by = f"{finding.judge} judge, {finding.confidence:.2f}" if judged else ""
        title = (f"{mark} {doubt}{name}".strip().upper(), f"{colour} strong")
        if self.roomy:
            rows = [spread([title], [(by, "muted")], width), *prose(self._reason(), width)]
        else:
            rows = wrap(
                [title, (f"  {self._reason()}", ""), (f" ({finding.confidence:.2f})" * judged, "muted")],
                width,
            )
        if self.case.id in self.review.withdrawn:
            rows += prose(f"The {self.review.report.judge} judge no longer finds this.", width, "warn")
        elif self.case.id == self.review.overruled:
            rows += prose(
                f"The {self.review.report.judge} judge's own verdict will show once you move on.",
                width,
                "muted",
            )
        edit = finding.rule and self.review.rule_edits.get((finding.rule.path, finding.rule.id))
        if edit and edit.finding != self.case.id:
            does = f"makes this rule: {edit.rule_text}" if edit.rule_text else "removes this rule."
            rows += prose(f"Another of your decisions {does}", width, "warn", [("! ", "warn")])
        if decision:
            rows += decision_rows(decision, self.review.unfit.get(self.case.id), width)
        elif reason := self.review.reasons.get(self.case.id):
            rows += prose(reason, width, lead=[("Your reason: ", "muted")])
        return rows

    def _reason(self) -> str:
        finding = self.finding
        if finding.kind != "fresh" or finding.judge != "reviewer":
            return finding.reason
        if finding.line.in_runbook:
            return "You can reword it, or remove it."
        if self.contents.source(finding.line).log:
            return "It is in a daily log, which gets no verdicts. You can still decide on it."
        return "No judge flags it. You can still decide on it."

    def _cards(self, width: int) -> list[Text]:
        finding, line = self.finding, self.finding.line
        if line.in_runbook and finding.rule:
            return self._rule_card(finding.rule, self._body(finding.rule, finding.line_marks, width), width)
        rule = finding.rule
        split = rule is not None and width >= _SIDE_BY_SIDE
        left, right = (width // 2, width - width // 2) if split else (width, width)
        memo = self._body(line, finding.line_marks, left, "added" if finding.kind in _HEALTHY else "clash")
        if rule is None:
            return self._line_card(memo, left)
        runbook = self._body(rule, finding.rule_marks, right)
        if not split:
            return [*self._line_card(memo, left), *self._rule_card(rule, runbook, right)]
        for body in (memo, runbook):
            body += [BLANK] * (max(len(memo), len(runbook)) - len(body))
        return beside(self._line_card(memo, left), self._rule_card(rule, runbook, right))

    def _body(self, item: Line | Rule, marks: Sequence[str], width: int, style: str = "clash") -> list[Text]:
        context, width = item.context, width - 4
        steps = [step for step in (*context.headings, context.lead_in, *context.parents) if step]
        while self.height and len(steps) > 1 and len(" › ".join(steps)) > width:
            del steps[0]
        trail = " › ".join(steps)
        above = [words for words in (trail, " | ".join(context.columns)) if words]
        text = unwrapped(item)
        if self.height is None:
            rows = [row for words in above for row in prose(words, width, "muted")]
            return [*rows, *wrap(marked(text, marks, style), width)]
        most = max(4, self.height // 2 - 2)
        rows = wrap(marked(text[:3000], marks, style), width)
        if len(rows) > most:  # keep the first marked word in view
            first = next((n for n, row in enumerate(rows) if any(name for _, name in row)), 0)
            start = max(0, min(first - 1, len(rows) - most + 1))
            more: Text = [("… ", "muted"), ("enter", "key"), (" shows all of it", "muted")]
            rows = [*rows[start : start + most - 1], more]
        return [*([(words, "muted")] for words in above), *rows]

    def _line_card(self, body: Sequence[Text], width: int) -> list[Text]:
        line = self.finding.line
        name = "Runbook" if line.in_runbook else "Memo"
        place = tail(f"{line.path}:{line.line}", width - 8 - len(name))
        return card([(name, "strong"), (f" {place}", "muted")], body, width, self._age(line))

    def _age(self, line: Line) -> str:
        if line.stamped and line.stamp:
            return format_stamp(line.stamp).strip("[]")
        if line.origin:
            return (
                f"no stamp · {'by ' if line.estimated else ''}{line.origin.date[:10]}, {line.origin.author}"
            )
        return "" if line.in_runbook else "bad stamp" if line.stamped else "no stamp"

    def _rule_card(self, rule: Rule, body: Sequence[Text], width: int) -> list[Text]:
        there = self.contents.has_rule(rule)
        place = (
            (" " + tail(f"{rule.path}:{rule.line}", width - 15), "muted")
            if there
            else (" rule removed", "bad")
        )
        return card([("Runbook", "strong"), place], body, width, f"#{rule.id}")

    def _advice(self, width: int) -> list[Text]:
        finding = self.finding
        text = [(newer, "")] if (newer := self._newer()) else []
        offers = choices(finding, self.contents)
        if (side := finding.suggested_loser) and offers[side].available:
            fix = side == "memo" and finding.replacement
            key, label = (key_of("rewrite"), "take the fix") if fix else (_key(side), offers[side].label)
            text += [("Suggested: ", "muted"), (key, "key"), (f"\xa0{label}", "strong")]
        rows = wrap(text, width) if text else []
        if finding.replacement:
            rows += wrap(
                word_diff(finding.line.text, finding.replacement, brief=True), width, [("Fix: ", "muted")]
            )
        if finding.kind in _HEALTHY and finding.line_marks:
            rows += prose(", ".join(finding.line_marks), width, "good", [("It adds to the rule: ", "muted")])
        return rows

    def _newer(self) -> str:
        line, rule = self.finding.line, self.finding.rule
        if rule is None or line.in_runbook:
            return ""
        if not self.contents.has_rule(rule):
            return "The rule is gone. "
        return _NEWER[self.contents.dater.newer_side(line, rule)]

    def _sections(self, width: int) -> list[tuple[str, list[Text]]]:
        finding, line = self.finding, self.finding.line
        others = [case.finding for case in self.review.on_line(line) if case.id != self.case.id]
        also = [f"{other.kind}: {other.reason}" for other in others if other.kind != "behind"]
        # For a line that is only behind, the changes are all the evidence.
        most = self.height and max(2, self.height // (4 if finding.kind == "behind" else 10))
        if line.in_runbook and (rule := finding.rule):
            changes = [c for c in reversed(self.contents.runbook(rule.path).changes) if c.rule == rule.id]
            title = "History"
            also += [
                _told(case) for case in self.review.on_rule(rule)[:most] if not case.finding.line.in_runbook
            ]
        else:
            changes = _relevant_first(finding)
            title = (
                f"Since {'the stamp' if line.stamped else 'it was written'}: {plural(len(changes), 'change')}"
            )
            if finding.rule and all(change.rule != finding.rule.id for change in changes):
                title += ", none to this rule"
                most = most if finding.kind == "behind" else most and 1
        return [
            ("Also absorbed by", bullets((f"#{rule.id}: {unwrapped(rule)}" for rule in finding.also), width)),
            (title, changes_rows(changes, width, most, finding.rule)),
            ("Also found", bullets(also, width)),
            ("What each key will do", self._keys(width)),
            ("In the memo", self._neighbours() if self.height is None or self.height > 30 else []),
        ]

    def _neighbours(self) -> list[Text]:
        line = self.finding.line
        near = self.review.around(line, 3)
        rows = (
            [(f"{one.line:>4} ", "off"), (one.text, "" if one.id == line.id else "muted")] for one in near
        )
        return list(rows) if len(near) > 1 else []

    def _keys(self, width: int) -> list[Text]:
        rows, offers = [], choices(self.finding, self.contents)
        column = max(len(choice.label) for choice in offers.values()) + 2
        for side, choice in offers.items():
            if choice.label:
                key, label, effect = ("key", "strong", "muted") if choice.available else ("off",) * 3
                lead = [(f"{_key(side)} ", key), (choice.label.ljust(column), label)]
                rows += prose(choice.effect, width, effect, lead)
        if (count := len(self.review.with_same_cause(self.case))) > 1 and self.case.tier != "behind":
            lead = [("R N ", "key"), (f"all {count}".ljust(column - 2), "strong")]
            rows += prose(f"They share one cause: “{self.finding.cause}”", width, "muted", lead)
        return rows


def decision_rows(decision: Decision, unfit: str | None, width: int) -> list[Text]:
    rows: list[Text] = [
        [(f"✓ Decided: {outcome(decision)}", "good strong"), (", saved until you apply", "muted")]
    ]
    for label, text in (("Line", decision.text), ("Rule", decision.rule_text), ("Why ", decision.reason)):
        rows += prose(text, width, lead=[(f"  {label} ", "muted")]) if text else []
    return rows + (prose(f"It will be skipped: {unfit}", width, "warn", [("! ", "warn")]) if unfit else [])


def _told(case: Case) -> str:
    line, verb = case.finding.line, "may be" if case.tier == "doubtful" else "is"
    return f"{line.path}:{line.line} {verb} {case.finding.kind}: {shorten(line.text, 200)}"


def _relevant_first(finding: Finding) -> list[Change]:
    """The change that caused it, those to the rules that it leans on, then the rest from the newest."""
    rules = {*finding.line.leans_on, *([finding.rule.id] if finding.rule else [])}
    cause = finding.change
    rest = [
        one for one in reversed(finding.line.unseen) if not (cause and one.id == cause.id and one == cause)
    ]
    rest.sort(key=lambda change: change.rule not in rules)
    return [cause, *rest] if cause else rest


def _key(side: Side) -> str:
    return key_of(SIDE_ACTIONS[side])
