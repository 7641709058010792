"""A pass without the app: name findings, lines or rules, and say which side lost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

from reconcile_tui.documents.memo.reading import finding_id
from reconcile_tui.errors import ReconcileError
from reconcile_tui.model import Decision, Finding, Rule, Side
from reconcile_tui.operations.check import Report
from reconcile_tui.operations.garbage_pass.decisions import decide, picked, same_cause
from reconcile_tui.workspace.reading.contents import Contents

_SHORTEST_ID = 4


@dataclass(frozen=True, slots=True)
class Request:
    id: str  # a finding's or a line's id, PATH:LINE, or #RULE
    lost: Side
    text: str | None = None
    rule_text: str | None = None
    rule: str | None = None  # the id of a rule to set the line against, in place of the judge's
    reason: str = ""


REQUEST_KEYS = [field.name for field in fields(Request)]


def decisions_for(report: Report, requests: Sequence[Request], *, by_cause: bool = False) -> list[Decision]:
    findings = {
        finding_id(one): one for one in (*report.kept, *report.behind, *report.doubtful, *report.findings)
    }
    decisions: dict[str, Decision] = {}
    for request in requests:
        finding = _finding(report, findings, request.id)
        if by_cause and request.lost == "none" and finding.kind == "fresh":  # it may be behind
            finding = report.by_line.get(finding.line.id, finding)
        if request.rule:
            finding = replace(finding, rule=_rule(report.contents, request.rule))
        others = same_cause(finding, (*report.findings, *report.behind)) if by_cause else []
        for one in (finding, *(other for other in others if other.line is not finding.line)):
            decision = decide(
                report,
                one,
                request.lost,
                text=request.text,
                rule_text=request.rule_text,
                reason=request.reason,
            )
            if decisions.setdefault(decision.finding, decision) != decision:
                raise ReconcileError(
                    f"{request.id} is decided twice, in different ways.", "Keep one of them."
                )
    return list(decisions.values())


def _finding(report: Report, findings: Mapping[str, Finding], name: str) -> Finding:
    if found := findings.get(name.lower()):
        return found
    contents = report.contents
    if "#" in name and ":" not in name:
        return picked(None, _rule(contents, name))
    path, _, number = name.replace("\\", "/").removeprefix("./").rpartition(":")
    if path and number.isdecimal():
        lines = [
            one for one in contents.lines if one.path == path and one.line <= int(number) <= one.end_line
        ]
    else:
        lines = [one for one in contents.lines if one.id == name]
    if lines:
        flagged = [finding for finding in report.findings if finding.line.id == lines[0].id]
        return flagged[0] if flagged else picked(lines[0])
    close = [key for key in findings if len(name) >= _SHORTEST_ID and key.startswith(name.lower())]
    if len(close) == 1:
        return findings[close[0]]
    problem = f"{name!r} starts {len(close)} ids." if close else f"there is no finding or line {name!r}."
    raise ReconcileError(problem, "Run `reconcile check` for today's ids, or name a line as PATH:LINE.")


def _rule(contents: Contents, name: str) -> Rule:
    """`name` is an id, with or without "#", or PATH#ID where two runbooks share it."""
    path, _, wanted = name.rpartition("#")
    rules = [rule for rule in contents.rules if rule.id == wanted and path in ("", rule.path)]
    if len(rules) == 1:
        return rules[0]
    if rules:
        raise ReconcileError(f"several runbooks have a rule #{wanted}.", f"Write {rules[0].path}#{wanted}.")
    raise ReconcileError(
        f"there is no rule #{wanted}.", "`reconcile search WORDS` shows rules with their ids."
    )
