"""The Changelog section of a Markdown runbook: version headings, bullets or a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal, NamedTuple

from reconcile_tui.documents.markdown.items import Heading, Item, cells
from reconcile_tui.documents.markdown.outline import Placed, outline
from reconcile_tui.documents.runbook.changelog import Entry, Release
from reconcile_tui.documents.runbook.changelog_notes import kind_of, read_label, read_note

_TITLE = re.compile(r"[\W\d_]*(?:change[ -]?log|(?:change|revision|version) history)\W*", re.IGNORECASE)
_REPORTS = re.compile(r"(?:added|changed|removed|updated|dropped)\b", re.IGNORECASE)
_LINK_TARGETS = re.compile(r"(?:\[[^\[\]]+\]: \S+(?: |$))+")
COLUMNS = {
    "id": ("id", "entry"),
    "version": ("version", "revision", "release"),
    "date": ("date",),
    "rule": ("rule",),
    "was": ("was", "before"),
    "author": ("author", "by", "who"),
}


class Group(NamedTuple):
    """One release as it is written."""

    style: Literal["heading", "bullet", "nested", "row"]
    opener: Heading | Item
    end: int
    entries: Release


@dataclass(frozen=True)
class Changelog:
    heading: Heading
    end: int
    parts: Sequence[Placed]

    def holds(self, offset: int) -> bool:
        return self.heading.start <= offset < self.end

    def groups(self) -> list[Group]:
        found = outline(self.parts)
        blocks: list[Heading | Item] = [*found.headings, *found.items]
        inside = [block for block in blocks if self.holds(block.start) and block != self.heading]
        inside = [block for block in inside if not _LINK_TARGETS.fullmatch(block.text)]
        return list(_groups(sorted(inside, key=lambda block: block.start)))


def find_changelog(placed: Sequence[Placed], *, declared: bool) -> Changelog | None:
    """Without a version, a section of that name often holds rules for the project's own changelog."""
    for place, part in enumerate(placed):
        for heading in part.section.headings:
            if _TITLE.fullmatch(heading.text):
                changelog = _section(heading, placed[place:])
                if declared or _tells_history(changelog):
                    return changelog
    return None


def _section(heading: Heading, placed: Sequence[Placed]) -> Changelog:
    first, last = placed[0], placed[-1]
    start, line = heading.start + first.offset, heading.line + first.lines_before
    ends = (
        other.start + part.offset
        for part in placed
        for other in part.section.headings
        if other.level <= heading.level and other.start + part.offset > start and not _is_release(other)
    )
    end = next(ends, last.offset + len(last.text))
    parts = list(takewhile(lambda part: part.offset < end, placed))
    return Changelog(heading._replace(line=line, start=start, end=heading.end + first.offset), end, parts)


def _is_release(heading: Heading) -> bool:
    labelled = read_label(heading.text, Entry(0))
    return labelled is not None and not labelled[1]


def _tells_history(changelog: Changelog) -> bool:
    for part in changelog.parts:
        blocks: list[Heading | Item] = [*part.section.headings, *part.section.items]
        for block in blocks:
            if changelog.holds(block.start + part.offset):
                labelled = read_label(block.text, Entry(0))
                if (labelled and labelled[0].version) or (
                    isinstance(block, Item) and _REPORTS.match(block.text)
                ):
                    return True
    return False


def _groups(blocks: Sequence[Heading | Item]) -> Iterator[Group]:
    group: Group | None = None
    head = Entry(0)
    for block in blocks:
        under_heading = group is not None and group.style == "heading"
        labelled = read_label(block.text, Entry(block.line))
        if isinstance(block, Heading):
            opened = labelled and Group("heading", block, block.end, [])
            head = labelled[0] if labelled else head
        elif block.shape == "fence":
            opened = None
        elif group and (under_heading or block.context.parents or (group.style == "nested" and not labelled)):
            opened = None
            group.entries.append(read_note(block.text, head._replace(line=block.line)))
        elif block.shape == "row":
            row = read_row(block.line, block.context.columns, cells(block.text))
            opened = Group("row", block, block.end, [row])
        elif labelled and not labelled[1]:
            head, opened = labelled[0], Group("nested", block, block.end, [])
        elif labelled or block.shape == "bullet":
            head, note = labelled or (Entry(block.line), block.text)
            opened = Group("bullet", block, block.end, [read_note(note, head)])
        else:
            continue  # a word of introduction
        if opened and group:
            yield _closed(group)
        group = opened or (group and group._replace(end=block.end))
    if group:
        yield _closed(group)


def _closed(group: Group) -> Group:
    """A version that lists nothing is still a version."""
    labelled = read_label(group.opener.text, Entry(group.opener.line))
    return group._replace(entries=[labelled[0]]) if labelled and not group.entries else group


def column_role(title: str) -> str:
    return next((role for role, titles in COLUMNS.items() if title.strip("*_ ").casefold() in titles), "note")


def read_row(line: int, columns: Sequence[str], row: Sequence[str]) -> Entry:
    said = dict.fromkeys(COLUMNS, "")
    notes = []
    for title, cell in zip(columns, row, strict=False):
        cell = cell.replace("\\|", "|")
        if column_role(title) == "note":
            notes.append(cell)
        else:
            said[column_role(title)] = cell if column_role(title) == "was" else cell.strip("*`#")
    entry = Entry(line, said["id"], said["version"], said["date"], was=said["was"])
    if not said["rule"]:
        return read_note(" ".join(filter(None, notes)), entry)
    kind = next(filter(None, map(kind_of, notes)), None)
    note = " ".join(note for note in notes if note and not kind_of(note))
    return read_note(note, entry._replace(kind=kind, rules=(said["rule"],)))
