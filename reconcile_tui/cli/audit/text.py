"""An audit for a terminal."""

from collections.abc import Iterator

from reconcile_tui.cli.audit.phrases import COLUMNS, NUMBER_COLUMNS, facts, headline, row, sides
from reconcile_tui.cli.output import styled
from reconcile_tui.documents.text import plural, shorten, visible
from reconcile_tui.operations.audit.records import Audit, Figures

_LISTED = 5


def text_lines(audit: Audit) -> Iterator[str]:
    """Safe on a terminal, and coloured."""
    for one in audit.workspaces:
        yield styled(_flat(one.name), bold=True)
        pairs = _pairs(one.figures) if one.figures else [("Unreadable", one.error or "")]
        for label, text in pairs:
            is_bad = label in ("Unreadable", "Problem")
            yield styled(f"  {label:<12} ", dim=True) + styled(_flat(text), fg="red" if is_bad else None)
        yield ""
    if len(audit.workspaces) > 1:
        yield from _table(audit)
    yield styled(headline(audit), bold=True)
    yield "For one line's story: reconcile -C DIR why ID|WORDS"


def _pairs(figures: Figures) -> Iterator[tuple[str, str]]:
    versions = [f"{path} {version}" for path, version in figures.runbooks.items()]
    more = f" and {len(versions) - 1} more" if len(versions) > 1 else ""
    yield "Runbook", "".join(versions[:1]) + more or "private"
    yield "Memo", f"{plural(figures.lines, 'line')} in {plural(figures.memos, 'file')}"
    yield from facts(figures)
    yield from (("By", f"{user}: {sides(counts)}") for user, counts in figures.by_user.items())
    for rule in figures.weak_rules[:_LISTED]:
        yield (
            "Weak rule",
            f"#{rule.id} lost {plural(rule.losses, 'time')}: {shorten(rule.text or '(removed)')}",
        )
    for last in figures.removals[:1]:
        yield "Last removed", f"{shorten(last.text, 70)} [{last.id}]"
    yield from (("Problem", problem) for problem in figures.chain.problems)
    yield from (("Warning", warning) for warning in figures.warnings)


def _table(audit: Audit) -> Iterator[str]:
    unread = ("-",) * (len(COLUMNS) - 2) + ("unreadable",)
    rows = [COLUMNS, *((_flat(a.name), *(row(a.figures) if a.figures else unread)) for a in audit.workspaces)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for cells in rows:
        padded = (
            cell.rjust(widths[at]) if at in NUMBER_COLUMNS else cell.ljust(widths[at])
            for at, cell in enumerate(cells)
        )
        yield styled("  ".join(padded).rstrip(), bold=cells is COLUMNS)
    yield ""


def _flat(text: str) -> str:
    return visible(" ".join(text.split()))
