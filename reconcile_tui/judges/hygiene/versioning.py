"""A runbook that declares a version should say what changed in it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, partial

from reconcile_tui.documents.memo.reading import rule_as_line, wording_key
from reconcile_tui.documents.runbook.reading import is_yaml, read_parts, read_runbook
from reconcile_tui.documents.stamps import same_version
from reconcile_tui.documents.text import decode, digest
from reconcile_tui.errors import ReconcileError
from reconcile_tui.judges.sameness import same_wording
from reconcile_tui.model import Change, Finding, Line, Runbook
from reconcile_tui.workspace.reading.contents import Contents


def versioning_findings(contents: Contents) -> Iterator[Finding]:
    for runbook in contents.runbooks:
        # In Markdown, a version line with no changelog is often a decoration that nobody raises.
        if runbook.declared and (is_yaml(runbook.path) or runbook.entry):
            yield from _unlogged(contents, runbook)
            yield from _bad_entries(runbook, contents.documents[runbook.path].text)


def is_told(rule: str | None, before: Runbook, after: Runbook) -> bool:
    """Whether the changelog gained an entry that names the rule, or a plain note that may be about it."""
    known = {change.id for change in before.changes if change.logged}
    return any(c.logged and c.id not in known and c.rule in (None, rule) for c in after.changes)


def _unlogged(contents: Contents, runbook: Runbook) -> Iterator[Finding]:
    """Only under today's version: what an earlier one left out can no longer be put right."""
    by_rule: dict[str | None, list[Change]] = {}
    for change in runbook.changes:
        if not change.logged and same_version(change.version, runbook.version):
            by_rule.setdefault(change.rule, []).append(change)
    names_rules = any(change.logged and change.rule for change in runbook.changes)
    before_commit = cache(partial(_before, contents, runbook.path))
    for name, changes in by_rule.items():
        was, rule = changes[0].was, contents.rules_by_id.get((runbook.path, name or ""))
        subject = rule or was
        if not subject or (was and rule and same_wording(was.text, rule.text)) or not (was or names_rules):
            continue  # undone, only retyped, or added to a runbook that logs no single rules
        before = before_commit(changes[-1].commit)
        if not before or is_told(name, before, runbook):
            continue
        bumped = not same_version(before.version, runbook.version)
        if bumped and not (names_rules and before.declared):
            continue
        what = f"Rule #{name} was {'changed' if was and rule else 'added' if rule else 'removed'}"
        if bumped:
            reason = f"{what} in version {runbook.version}, but no changelog entry says so. Add one."
        else:
            reason = f"{what}, but the version is still {runbook.version} and no entry says so."
            reason += " Raise the version and add a changelog entry."
        line = rule_as_line(subject) if rule else replace(rule_as_line(subject), line=1, end_line=1)
        change = replace(changes[-1], was=was)
        yield Finding(
            "unlogged-change", line, reason, rule=rule, change=change, cause=f"unlogged in {change.id}"
        )


def _before(contents: Contents, path: str, commit: str | None) -> Runbook | None:
    """The runbook as it was before a commit, or before the uncommitted edits."""
    git = contents.workspace.git
    name = git.relative(contents.workspace.sources[path].file) if git else None
    if not git or not name:
        return None
    (data,) = git.blobs([f"{f'{commit}^' if commit else contents.revision or 'HEAD'}:{name}"])
    try:
        return read_runbook(path, decode(path, data).text) if data else None
    except ReconcileError:
        return None


def _bad_entries(runbook: Runbook, text: str) -> Iterator[Finding]:
    """Only where the file gives the rules' ids. A slug changes with its rule's wording."""
    ids = [rule.id for rule in runbook.rules]
    if not ids or not all(rule.named for rule in runbook.rules):
        return
    once = {c.rule for c in runbook.changes if c.kind == "removed" or c.commit or not c.logged}
    known = {*ids, *once, *runbook.aliases}
    for change in runbook.changes:
        if (
            change.logged
            and change.rule
            and change.rule not in known
            and _is_called_a_rule(change.rule, text)
        ):
            guess = "".join(f" Did you mean #{name}?" for name in get_close_matches(change.rule, ids, 1))
            problem = f"The entry names #{change.rule}, which is not a rule here and was never removed."
            yield _about_entry(change, problem + (guess or " Correct the id, or log the rule's removal."))
    notes = {change.line: change for change in runbook.changes if change.logged and not change.rule}
    if notes:
        entries = [entry for release in read_parts(runbook.path, text).releases for entry in release]
        vague = [e for e in entries if e.line in notes and not e.rules and e.kind in ("changed", "removed")]
        # A changelog that mostly describes changes in prose is in a style of its own.
        unusual = len(vague) <= max(1, sum(bool(entry.rules) for entry in entries))
        for entry in vague:
            if entry.was or (unusual and _has_kind_field(text, entry.line)):
                problem = f"The entry says that a rule was {entry.kind}, but names none. Add `rule: ID`."
                yield _about_entry(notes[entry.line], problem)


def _is_called_a_rule(name: str, text: str) -> bool:
    """A note such as "Added pre-commit." only looks as if it named one."""
    key = r"""\brule(?:s|[_-]?id)?["']?\s*:\s*(?:\[[^\]\n]*?|(?:-[^\n]*\n\s*)*?- +)?|\brule |#"""
    return bool(re.search(rf"""(?:{key})["'`#]?(?<![\w-]){re.escape(name)}(?![\w-])""", text, re.IGNORECASE))


def _has_kind_field(text: str, line: int) -> bool:
    """`change: removed` is ours, and comes with `rule`. A `Changed` heading or a `type` is anyone's."""
    rows = text.split("\n")[line - 1 :]
    indent = len(rows[0]) - len(rows[0].lstrip())
    end = next((at for at, row in enumerate(rows) if at and row[: indent + 1].strip()), len(rows))
    return bool(re.search(r"""\bchange["']?\s*:""", "\n".join(rows[:end])))


def _about_entry(change: Change, reason: str) -> Finding:
    said = (f"{change.id}:", change.rule and f"{change.kind} #{change.rule}.", change.note)
    text, place = " ".join(filter(None, said)), change.line or 1
    line_id = digest(change.path, "entry", change.id, length=12)
    line = Line(line_id, change.path, place, place, text, key=wording_key(text), in_runbook=True)
    return Finding("bad-changelog", line, reason)
