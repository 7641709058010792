"""Findings as a compiler would print them: place, line, rule, reason, next command."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from reconcile_tui.cli.output import joined, say, styled
from reconcile_tui.documents.memo.reading import finding_id
from reconcile_tui.documents.text import plural, shorten
from reconcile_tui.model import Finding
from reconcile_tui.operations.check import Report
from reconcile_tui.workspace.reading.contents import Contents

_COLOURS = {"contradicting": "red", "secret": "red", "absorbed": "cyan"}
_WIDTH = 240


def say_report(report: Report) -> None:
    found = (joined(*_finding_rows(finding, report.contents), "\n") for finding in report.findings)
    say(*found, styled(_totals(report), bold=True))
    causes = Counter(finding.cause for finding in report.findings if finding.cause)
    for cause, count in causes.most_common(3):
        if count > 2:
            say(f"{count} findings share one cause: {cause}")
    if report.findings:
        say("Review them with `reconcile`.")


def _finding_rows(finding: Finding, contents: Contents) -> Iterator[str]:
    line, rule, change = finding.line, finding.rule, finding.change
    kind = styled(finding.kind, fg=_COLOURS.get(finding.kind, "yellow"), bold=True)
    tag = styled(f" [{finding.judge} {finding.confidence:.2f}]", dim=True)
    yield joined(styled(f"{line.path}:{line.line}: ", bold=True), kind, f": {finding.reason}", tag, "\n")
    yield _field("line", line.text)
    if rule and not line.in_runbook:
        yield _field("rule", rule.text, f"{contents.place_of(rule)} #{rule.id}")
    if change and change.was and rule and change.was.text != rule.text:
        yield _field("was", change.was.text)
    if change:
        yield _field(
            "since", change.note or f"{change.kind} #{change.rule}", f"{change.id}, {change.version}"
        )
    if finding.replacement:
        yield _field("fix", finding.replacement)
    yield _field("next", next_command(finding))


def next_command(finding: Finding) -> str:
    """User text is left out, so that the command is safe to paste."""
    lost = finding.suggested_loser or "none"
    wording = " --text TEXT" if finding.replacement and lost == "memo" else ""
    if lost == "runbook" and not finding.line.in_runbook:
        wording = " --rule-text TEXT"
    return f"reconcile resolve {finding_id(finding)} --lost {lost}{wording}"


def _field(label: str, text: str, aside: str = "") -> str:
    note = styled(f"  ({aside})", dim=True) if aside else ""
    return joined(_label(label), shorten(text, _WIDTH), note, "\n")


@cache
def _label(name: str) -> str:
    return styled(f"{name:>7} | ", dim=True)


def _totals(report: Report) -> str:
    lines = plural(len(report.contents.lines), "line")
    kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(f.kind for f in report.findings).items())
    found = (
        f"{plural(len(report.findings), 'finding')} in {lines}: {kinds}."
        if kinds
        else f"No findings in {lines}."
    )
    asides = {"behind": report.behind, "worth a look": report.doubtful, "kept": report.kept}
    rest = ", ".join(f"{len(findings)} {label}" for label, findings in asides.items() if findings)
    return f"{found} Also {rest}." if rest else found
