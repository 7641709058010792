"""The state of a review: the queue, and what has been decided on it. No widgets, no I/O."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reconcile_tui.documents.memo.reading import finding_id
from reconcile_tui.model import FINDING_KINDS, VERDICTS, Decision, Finding, Line, Rule
from reconcile_tui.operations.check import Report
from reconcile_tui.operations.garbage_pass.decisions import picked
from reconcile_tui.operations.garbage_pass.units import SkipError, matched

Tier = Literal["finding", "doubtful", "behind", "picked"]


@dataclass(frozen=True, slots=True)
class Case:
    """Something to decide on."""

    id: str
    finding: Finding
    tier: Tier


class Review:
    def __init__(self, report: Report) -> None:
        self.decisions: Mapping[str, Decision] = {}
        self.judging = False  # more verdicts are on their way
        self._unfit: dict[Decision, str] = {}
        self.skipped: set[str] = set()
        self.reasons: dict[str, str] = {}  # given ahead of the decision
        self.rules: dict[str, Rule | None] = {}  # that the reviewer set a line against
        self.cases: dict[str, Case] = {}
        self.contents = report.contents
        self._places = {line.id: place for place, line in enumerate(self.contents.lines)}
        self.update(report)

    def update(self, report: Report, reading: str | None = None) -> None:
        """Take a judge's newer word. What is decided, or being read, stays as the reviewer saw it."""
        held = {key: case for key, case in self.cases.items() if key in self.decisions or key == reading}
        settled = {one.line for one in self.decisions.values() if one.kind in (*VERDICTS, "behind")}
        cases = {
            case.id: case
            for case in _cases(report)
            if case.id in self.decisions
            or case.finding.line.id not in settled
            or case.finding.kind not in (*VERDICTS, "behind")
        }
        self.report = report
        self.withdrawn = held.keys() - cases.keys()
        overruled = reading in held and reading not in self.decisions and held[reading] != cases.get(reading)
        self.overruled = reading if overruled else None  # the newer word waits until the cursor leaves it
        self.cases = {case.id: case for case in sorted((cases | held).values(), key=_rank)}
        self._by_line: defaultdict[str, list[Case]] = defaultdict(list)
        self._by_cause: defaultdict[tuple[Tier, str | None], list[Case]] = defaultdict(list)
        self._by_rule: defaultdict[tuple[str, str], list[Case]] = defaultdict(list)
        for case in self.cases.values():
            self._by_line[case.finding.line.id].append(case)
            self._by_cause[case.tier, case.finding.cause].append(case)
            if (rule := case.finding.rule) and case.tier != "behind":
                self._by_rule[rule.path, rule.id].append(case)
        self._findings = {key for key, case in self.cases.items() if case.tier == "finding"}
        self.total = len(self._findings)
        self.take(self.decisions)

    def examine(self, decisions: Sequence[Decision]) -> None:
        """Find which of these saved decisions no longer fit the files, and the rules of the others."""
        for unit in matched(self.contents, decisions) if decisions else ():
            key = unit.decision.finding
            if isinstance(unit, SkipError):
                self._unfit[unit.decision] = unit.why
            elif key not in self.cases or _name(self.cases[key].finding.rule) != _name(unit.rule):
                self.rules[key] = unit.rule

    def take(self, decisions: Mapping[str, Decision]) -> None:
        self.decisions = decisions
        self.decided = len(self._findings & decisions.keys())
        self.unfit = {
            one.finding: why for one, why in self._unfit.items() if decisions.get(one.finding) == one
        }
        self.by_line = {decision.line: decision for decision in self.decisions.values()}
        edits = (one for one in decisions.values() if one.rule and one.lost in ("runbook", "both"))
        self.rule_edits = {(one.rule_path, one.rule): one for one in edits}
        self._open: dict[tuple[Tier, str], list[Case]] = {}

    def strays(self) -> Iterator[Case | Decision]:
        """What is decided and not in the queue: a case that the reviewer picked, or a decision alone."""
        for key, decision in self.decisions.items():
            if key in self.cases:
                continue
            place, rule = self._places.get(decision.line), self.rules.get(key)
            line = None if place is None else self.contents.lines[place]
            rule = rule or self.contents.rules_by_id.get((decision.rule_path or "", decision.rule or ""))
            if (
                decision.kind == "fresh"
                and key not in self.unfit
                and (line or (rule and decision.in_runbook))
            ):
                yield Case(key, picked(line, rule), "picked")
            else:
                yield decision

    def around(self, line: Line, reach: int) -> list[Line]:
        """It and its neighbours under the same heading."""
        if (place := self._places.get(line.id)) is None:
            return []
        near = self.contents.lines[max(place - reach, 0) : place + reach + 1]
        return [one for one in near if (one.path, one.context.headings) == (line.path, line.context.headings)]

    def on_line(self, line: Line) -> list[Case]:
        return self._by_line.get(line.id, [])

    def on_rule(self, rule: Rule) -> list[Case]:
        return self._by_rule.get((rule.path, rule.id), [])

    def case_of_line(self, line: Line) -> Case:
        """Its first finding. A line with none is set against the rule that it overlaps, or leans on."""
        if cases := self.on_line(line):
            return cases[0]
        finding = self.report.overlaps.get(line.id) or picked(line, self._leaned_on(line))
        return Case(finding_id(finding), finding, "picked")

    def _leaned_on(self, line: Line) -> Rule | None:
        keys = ((path, rule) for rule in line.leans_on for path in self.contents.bindings[line.id])
        return next(filter(None, map(self.contents.rules_by_id.get, keys)), None)

    def case_of_rule(self, rule: Rule) -> Case:
        finding = picked(None, rule)
        cases = self.on_line(finding.line)
        return cases[0] if cases else Case(finding_id(finding), finding, "picked")

    def finding(self, case: Case) -> Finding:
        """As it is shown and decided: against the reviewer's rule, if they chose one."""
        finding = case.finding
        if case.id not in self.rules or _name(rule := self.rules[case.id]) == _name(finding.rule):
            return finding
        return replace(
            picked(finding.line, rule), kind=finding.kind, reason="Set against this by the reviewer."
        )

    def with_same_cause(self, case: Case) -> list[Case]:
        """It and the others of its tier that are still open."""
        if not (cause := self.finding(case).cause):
            return [case]
        if (key := (case.tier, cause)) not in self._open:
            self._open[key] = [one for one in self._by_cause[key] if one.finding.line.id not in self.by_line]
        return [case, *self._open[key]] if case.finding.line.id in self.by_line else self._open[key]


def _cases(report: Report) -> Iterator[Case]:
    doubted = {finding.line.id for finding in report.doubtful if finding.kind in VERDICTS}
    yield from (Case(finding_id(finding), finding, "finding") for finding in report.findings)
    yield from (Case(finding_id(finding), finding, "doubtful") for finding in report.doubtful)
    for one in report.behind:
        if near := report.overlaps.get(one.line.id):
            one = replace(one, rule=near.rule, line_marks=near.line_marks, rule_marks=near.rule_marks)
        if one.line.id not in doubted:
            yield Case(finding_id(one), one, "behind")


def _rank(case: Case) -> tuple[int, float, str, int]:
    finding, after = case.finding, len(FINDING_KINDS)
    group = FINDING_KINDS.index(finding.kind) if case.tier == "finding" else after + (case.tier == "behind")
    return group, -round(finding.confidence, 2), finding.line.path, finding.line.line


def _name(rule: Rule | None) -> tuple[str, str] | None:
    return (rule.path, rule.id) if rule else None
