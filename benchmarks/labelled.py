"""Labelled memo lines with their rules, as a judge is given them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy import read_case, snapshots
from benchmarks.history import create_repository
from reconcile_tui.model import Change, Line, Rule
from reconcile_tui.workspace.reading.load import load
from reconcile_tui.workspace.workspace import open_workspace

UNLABELLED = "unlabelled"
SHORT_RUNBOOKS = Path(__file__).with_name("short_runbooks.txt")


class Example(NamedTuple):
    line: Line
    label: str
    kind: str = ""
    rule_lines: tuple[int, ...] = ()  # empty where any rule will do

    def cites(self, rule: Rule) -> bool:
        return not self.rule_lines or any(rule.line <= line <= rule.end_line for line in self.rule_lines)


class Case(NamedTuple):
    name: str
    rules: tuple[Rule, ...]
    examples: tuple[Example, ...]
    short: bool = False


def short_cases(file: Path = SHORT_RUNBOOKS) -> Iterator[Case]:
    for number, block in enumerate(file.read_text("utf-8").strip().split("\n\n")[1:], 1):
        rules: list[Rule] = []
        changes: list[Change] = []
        examples = []
        for place, entry in enumerate(block.splitlines(), 1):
            tag, _, text = entry.partition(": ")
            rule = Rule(f"r{place}", "runbook.yaml", place, place, text)
            if tag == "rule":
                rules.append(rule)
            elif tag == "was":
                changes.append(
                    Change(f"cl-{place}", rule.path, "2", "changed", rules[-1].id, rule, rules[-1])
                )
            elif tag == "gone":
                changes.append(Change(f"cl-{place}", rule.path, "2", "removed", rule.id, rule))
            else:
                examples.append(
                    Example(Line(str(place), "memo.md", place, place, text, unseen=tuple(changes)), tag)
                )
        yield Case(f"short-{number}", tuple(rules), tuple(examples), short=True)


def folder_cases(folders: list[Path]) -> Iterator[Case]:
    for folder in folders:
        for memo in sorted(folder.glob("*/memo.jsonl")):
            yield load_case(memo.parent)


def unlabelled_case(folder: Path) -> Case:
    """A real workspace. Most lines of a real memo are fresh, so each is taken to be, with little trust."""
    contents = load(open_workspace(folder))
    lines = (line for line in contents.lines if not contents.source(line).log)
    return Case(folder.name, contents.rules, tuple(Example(line, UNLABELLED) for line in lines))


def load_case(case: Path) -> Case:
    versions, rows = read_case(case)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        create_repository(Path(folder), snapshots(versions, rows))
        contents = load(open_workspace(folder))
    examples = (
        # A stale line's rule is numbered in an earlier version, so any rule will do.
        Example(line, row.label, row.kind, () if row.label == "stale" else tuple(row.rule_lines))
        for line, row in zip(contents.lines, rows, strict=True)
    )
    return Case(case.name, contents.rules, tuple(examples))
