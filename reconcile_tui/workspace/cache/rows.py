"""The model's nouns as JSON lists, for caches. They are no stored format, and may change freely."""

from dataclasses import fields
from typing import Any

from reconcile_tui.model import Change, Context, Rule, Runbook, Stamp

Row = list[Any]
_FIELDS = {kind: [field.name for field in fields(kind)] for kind in (Change, Context, Rule, Runbook, Stamp)}


def as_row(value: Any) -> Any:
    """Dataclasses and tuples become lists, at any depth."""
    if isinstance(value, tuple):
        return list(map(as_row, value))
    if names := _FIELDS.get(type(value)):
        return [as_row(getattr(value, name)) for name in names]
    return value


def context_from(row: Row) -> Context:
    headings, lead_in, parents, columns = row
    return Context(tuple(headings), lead_in, tuple(parents), tuple(columns))


def stamp_from(row: Row) -> Stamp:
    version, entry, rules, runbook, inferred = row
    return Stamp(version, entry, tuple(rules), runbook, inferred)


def rule_from(row: Row) -> Rule:
    name, path, line, end_line, text, context, shape, named = row
    return Rule(name, path, line, end_line, text, context_from(context), shape, named)


def runbook_from(row: Row) -> Runbook:
    path, version, declared, rules, changes, aliases = row
    rules, changes = tuple(map(rule_from, rules)), tuple(map(_change_from, changes))
    return Runbook(path, version, declared, rules, changes, aliases)


def _change_from(row: Row) -> Change:
    name, path, version, kind, rule, was, now, note, date, commit, absorbs, line = row
    was, now = was and rule_from(was), now and rule_from(now)
    return Change(name, path, version, kind, rule, was, now, note, date, commit, tuple(absorbs), line)
