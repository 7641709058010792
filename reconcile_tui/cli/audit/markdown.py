"""An audit as Markdown. User text stands in code spans, where a host makes no link and mentions nobody."""

import re
from collections.abc import Iterable, Iterator

from reconcile_tui.cli.audit import phrases
from reconcile_tui.documents.text import plural, shorten, visible
from reconcile_tui.operations.audit.records import Audit, Figures

_WIDTH = 600


def markdown_lines(audit: Audit) -> Iterator[str]:
    yield from (f"# Memo audit, {audit.as_of}", "", _ours(phrases.headline(audit)), "")
    yield _row(phrases.COLUMNS)
    yield _row("---:" if at in phrases.NUMBER_COLUMNS else "---" for at in range(len(phrases.COLUMNS)))
    for one in audit.workspaces:
        cells = phrases.row(one.figures) if one.figures else ("-",) * 6 + ("unreadable",)
        yield _row((_code(one.name).replace("|", r"\|"), *map(_ours, cells)))
    for one in audit.workspaces:
        yield from ("", f"## {_code(one.name)}", "")
        yield from _workspace(one.figures) if one.figures else [f"Unreadable: {_code(one.error or '')}"]


def _workspace(figures: Figures) -> Iterator[str]:
    yield from (f"- **Runbook:** {_code(f'{path} {version}')}" for path, version in figures.runbooks.items())
    yield from (f"- **{label}:** {_ours(text)}" for label, text in phrases.facts(figures))
    yield from (
        f"- **By** {_code(user)}: {phrases.sides(counts)}" for user, counts in figures.by_user.items()
    )
    yield from (f"- **Problem:** {_code(problem)}" for problem in figures.chain.problems)
    yield from (f"- **Warning:** {_code(warning)}" for warning in figures.warnings)
    yield from _heading("Rules that lose most often", figures.weak_rules)
    for rule in figures.weak_rules:
        today = _code(rule.text) if rule.text else "it has been removed"
        yield f"- {_code(f'{rule.path}#{rule.id}')} lost {plural(rule.losses, 'time')}: {today}"
    yield from _heading("Findings", figures.findings)
    for finding in figures.findings:
        yield f"- **{finding.kind}** {_code(f'{finding.path}:{finding.line}')} ({finding.id})"
        parts = {"Line": finding.text, "Rule": finding.rule_text, "Evidence": finding.reason}
        yield from (f"  - {label}: {_code(text)}" for label, text in parts.items() if text)
    yield from _heading("Decisions", figures.decisions)
    for one in reversed(figures.decisions):
        who = _code(f"{one.time[:10]}, {one.user}, {one.kind}")
        yield ", ".join(
            (f"- **{phrases.SIDE_WORDS[one.lost]}** {who} (block {one.block})", *phrases.marks(one))
        )
        yield from (f"  - {label}: {_code(text)}" for label, text in phrases.evidence(one))
    yield from _heading("Lines removed with no decision", figures.removals)
    for gone in figures.removals:
        who = _code(f"{gone.time[:10]}, {gone.author}")
        yield f"- {_code(gone.text)} ({gone.id}): {who}, commit {gone.commit[:7]}"


def _heading(title: str, items: object) -> tuple[str, ...]:
    return ("", f"### {title}", "") if items else ()


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _ours(text: str) -> str:
    return text.replace("<", "&lt;")


def _code(text: str) -> str:
    flat = visible(shorten(text, _WIDTH)) or " "
    fence = "`" * (max(map(len, re.findall("`+", flat)), default=0) + 1)
    pad = " " if "`" in (flat[0], flat[-1]) else ""
    return f"{fence}{pad}{flat}{pad}{fence}"
