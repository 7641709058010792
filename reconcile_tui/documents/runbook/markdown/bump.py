"""A new version of a Markdown runbook, with changelog entries written like the newest that it has."""

from collections.abc import Iterator, Sequence

from reconcile_tui.documents.lines import insert_lines, line_end, line_text
from reconcile_tui.documents.markdown.items import Heading, Item, cells
from reconcile_tui.documents.markdown.outline import outline
from reconcile_tui.documents.runbook.changelog import newest_first
from reconcile_tui.documents.runbook.changelog_notes import kind_of, relabel, write_note
from reconcile_tui.documents.runbook.markdown.changelog import Changelog, Group, column_role, read_row
from reconcile_tui.documents.runbook.markdown.edits import as_block, next_marker, row_like
from reconcile_tui.documents.runbook.markdown.rules import MarkdownRunbook, find_version
from reconcile_tui.documents.splice import Splice
from reconcile_tui.model import Change


def set_version(text: str, version: str) -> list[Splice]:
    found = find_version(text)
    return [Splice(*found.span("version"), version)] if found else []


def ways_to_log(page: MarkdownRunbook, text: str, changes: Sequence[Change]) -> Iterator[list[Splice]]:
    log = page.changelog
    groups = log.groups() if log else []
    if not log or not groups:
        level = log.heading.level if log else 2
        lines = _under_heading(level + 1, "1.0 (2000-01-01)", ["", "- "], changes)
        yield [as_block(text, log.end if log else len(text), lines if log else ["## Changelog", "", *lines])]
        return
    declared = find_version(text)
    order = newest_first([group.entries for group in groups], declared["version"] if declared else None)
    on_top = len(groups) == 1 if order is None else order
    by_age = groups if on_top else groups[::-1]
    newest = by_age[0]
    model = next(
        (group for group in by_age if group.style == newest.style and group.entries[0].version), newest
    )
    for side in dict.fromkeys((on_top, bool(order))):  # a lone release may not say which way it runs
        lines = _lines(text, log, model, changes, on_top=side)
        if newest.style != "heading":
            yield [insert_lines(text, newest.opener.start if side else newest.end, lines)]
        else:
            yield [as_block(text, newest.opener.start if side else newest.end, lines)]


def _lines(text: str, log: Changelog, like: Group, changes: Sequence[Change], *, on_top: bool) -> list[str]:
    opener = like.opener
    inside = (item for item in outline(log.parts).items if opener.end <= item.start < like.end)
    child = next((item for item in inside if item.shape == "bullet"), None)
    marker = next_marker(text, child) if child else "- "
    if isinstance(opener, Heading):
        tight = child is not None and child.start == opener.end
        return _under_heading(opener.level, opener.text, [marker] if tight else ["", marker], changes)
    one_each = changes[::-1] if on_top else changes
    if like.style == "row":
        return [row_like(text, opener, _row(opener, change)) for change in one_each]
    label, known = relabel(opener.text, changes[0].version, changes[0].date)
    lead = next_marker(text, opener) if opener.shape == "bullet" else ""
    gap = [] if lead else [""]  # paragraphs would run together
    if like.style == "nested":
        marker = marker if child else " " * len(lead) + marker
        blocks = [[lead + label.rstrip(), *(marker + write_note(change, known) for change in changes)]]
    else:
        blocks = [[lead + f"{label.rstrip()} {write_note(change, known)}".strip()] for change in one_each]
    lines = [line for block in blocks for line in (*gap, *block)]
    if on_top:
        return [*lines[len(gap) :], *gap]
    return (
        [*lines, *gap]
        if line_text(text, line_end(text, like.end - 1)).strip() and like.end < len(text)
        else lines
    )


def _under_heading(level: int, like: str, lead: Sequence[str], changes: Sequence[Change]) -> list[str]:
    """`lead` is the blank line under the heading, if any, then a bullet's marker."""
    *gap, marker = lead
    label, known = relabel(like, changes[0].version, changes[0].date)
    notes = [marker + write_note(change, known) for change in changes]
    return [f"{'#' * min(level, 6)} {label.rstrip(' :|—–-')}", *gap, *notes] if known.version else notes


def _row(like: Item, change: Change) -> str:
    """Each field in its column; what has no column goes into the last note."""
    columns = like.context.columns
    roles = [column_role(title) for title in columns]
    notes = [place for place, role in enumerate(roles) if role == "note"]
    said = {
        "id": change.id,
        "version": change.version,
        "date": change.date,
        "rule": change.rule or "",
        "was": change.was.text if change.was and change.was.text.isprintable() else "",
    }
    row = [said.get(role, "").replace("|", "\\|").replace("<!--", "") for role in roles]
    for place, cell in enumerate(cells(like.text)):
        if place in notes[:-1] and kind_of(cell) and "rule" in roles:
            row[place] = change.kind
    known = read_row(0, columns, cells(" | ".join(row)))
    for place in notes[-1:]:
        row[place] = write_note(change, known).replace("|", "\\|")
    return " | ".join(row)
