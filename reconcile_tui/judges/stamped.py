"""What stamps and the changelog alone prove, whichever judge is asked."""

from collections.abc import Mapping
from dataclasses import replace

from reconcile_tui.judges.base import cause_of
from reconcile_tui.judges.likeness import is_rewording
from reconcile_tui.model import Change, Finding, Line, Rule


def stale_by_stamp(line: Line, rules: Mapping[tuple[str, str], Rule], known: set[str]) -> Finding | None:
    """A line is stale if its stamp names a rule that has since changed or gone.

    `rules` are today's, by path and id; `known` holds the id of every rule that the history tells of.
    """
    for name in line.leans_on:
        changes = [change for change in line.unseen if change.rule == name and _alters(change)]
        if changes:
            change = changes[-1]
            today = rules.get((change.path, name))
            reason = f"Its stamp names {_fate(change, rules)}."
            rule = today or change.was
            return Finding("stale", line, reason, 0.95, rule, "memo", change=change, cause=cause_of(change))
        if name not in known:
            reason = f"Its stamp names #{name}, which the runbook no longer has in that wording."
            return Finding("stale", line, reason, 0.8, suggested_loser="memo", cause=f"#{name}")
    return None


def with_other_changes(finding: Finding, rules: Mapping[tuple[str, str], Rule]) -> Finding:
    """A keep moves the stamp past every rule that it names, so the reviewer must be told of them all."""
    line, cited = finding.line, finding.rule.id if finding.rule else None
    named = (change for change in line.unseen if change.rule in line.leans_on and change.rule != cited)
    latest = {change.rule: change for change in named if _alters(change)} if line.leans_on else {}
    told = "".join(f" Its stamp also names {_fate(change, rules)}." for change in latest.values())
    return replace(finding, reason=finding.reason + told) if told else finding


def _fate(change: Change, rules: Mapping[tuple[str, str], Rule]) -> str:
    """An unnamed rule's slug follows its wording, so today's is not the one in the stamp."""
    today = rules.get((change.path, change.rule or ""))
    name = "a rule" if today and not today.named else f"#{change.rule},"
    return f"{name} which was {'changed' if today else 'removed'} in {change.version}"


def absorbed_by_entry(line: Line, change: Change, rules: Mapping[tuple[str, str], Rule]) -> Finding | None:
    """`change` lists the line under `absorbs`. That holds for as long as its rule stands."""
    rule = rules.get((change.path, change.rule or ""))
    if change.rule and not rule:
        return None
    reason = f"Changelog entry {change.id} says that the runbook took this line over."
    return Finding("absorbed", line, reason, 1.0, rule, "memo", change=change, cause=cause_of(change))


def _alters(change: Change) -> bool:
    if change.kind != "changed":
        return change.kind == "removed"
    if change.logged or not (change.was and change.now):
        return True
    return not is_rewording(change.was.text, change.now.text, kept=1)
