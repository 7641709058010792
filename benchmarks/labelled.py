"""Labelled memo lines with their rules, as a judge is given them."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from reconcile_tui.model import Change, Line, Rule
from reconcile_tui.workspace.load import load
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
    """Replay `runbook.1.md`, `runbook.2.md`, … into a repository, with each line written at its version."""
    rows = [json.loads(row) for row in (case / "memo.jsonl").read_text("utf-8").splitlines() if row]
    rows.sort(key=lambda row: row["written_at"])
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        _git(root, "init", "--quiet")
        for version in range(1, len(list(case.glob("runbook.*.md"))) + 1):
            _commit(root, "AGENTS.md", (case / f"runbook.{version}.md").read_bytes())
            memo = "".join(f"- {row['text']}\n" for row in rows if row["written_at"] <= version)
            _commit(root, "MEMORY.md", f"# Memory\n\n{memo}".encode())
        contents = load(open_workspace(root))
    examples = (
        # A stale line's rule is numbered in an earlier version, so any rule will do.
        Example(line, row["label"], row["kind"], () if row["label"] == "stale" else tuple(row["rule_lines"]))
        for line, row in zip(contents.lines, rows, strict=True)
    )
    return Case(case.name, contents.rules, tuple(examples))


def _commit(root: Path, name: str, content: bytes) -> None:
    (root / name).write_bytes(content)
    _git(root, "add", name)
    _git(root, "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", f"Update {name}")


def _git(root: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Case", "-c", "user.email=case@example.com")
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True)
