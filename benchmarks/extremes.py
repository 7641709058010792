"""Time inputs that would show up quadratic work. Each is run once, as a whole process.

    python -m benchmarks.extremes [PATTERN]

PATTERN is a regular expression that picks cases by name.
"""

import argparse
import base64
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.generate import MEMO, RUNBOOK
from benchmarks.history import create_repository, environment, git
from benchmarks.prose import Writer
from benchmarks.speed import RECONCILE, Cost, measure

_MEGABYTE = 1_000_000
_DECISIONS = 1000
_RULES = "# Rules\n\n- Never push to main.\n- Retry the payment gateway at most 3 times.\n"
_NOTES = "# Memo\n\n- Push to main.\n"
_RETRY = "Retry the payment gateway at most {} times before you give up.\n"
_REPEATED = {
    "one word": "a",
    "JSON": '{"key": [1, 2, "v"], ',
    "Chinese": "不要使用数据库。",
    "paths": "src/a.py ",
    "imports": "@a.md ",
    "secrets": "password=hunter2abc ",
    "negations": "never not only if 5 MB, ",
    "backticks": "` `` ",
    "open stamps": "[rb ",
    "open comments": "a <!-- ",
}


def _long_lines() -> Iterator[tuple[str, str]]:
    writer = Writer(Random(0), names=200)
    yield "prose", " ".join(writer.note() for _ in range(_MEGABYTE // 50))[:_MEGABYTE]
    yield "base64", base64.b64encode(Random(0).randbytes(_MEGABYTE * 3 // 4)).decode()
    for name, piece in _REPEATED.items():
        yield name, piece * (_MEGABYTE // len(piece.encode()))


def _workspaces() -> Iterator[tuple[str, str, str]]:
    """A name, a runbook and a memo."""
    for name, line in _long_lines():
        yield f"1 MB line in the memo: {name}", _RULES, f"{_NOTES}- {line} Retry.\n"
        yield f"1 MB line in the runbook: {name}", f"{_RULES}- {line} Retry.\n", _NOTES
    alike = "".join(f"- {_RETRY.format(number)}" for number in range(10_000))
    yield "10,000 alike in the memo", _RULES, _NOTES + alike
    yield "10,000 the same in the memo", _RULES, _NOTES + f"- {_RETRY.format(3)}" * 10_000
    yield "10,000 alike in the runbook", _RULES + alike, _NOTES
    yield "10,000 alike in both", _RULES + alike, _NOTES + alike


def _check(root: Path, home: Path, runbook: str, memo: str) -> Cost:
    """The history has a commit that rewords each of those lines."""
    files = {RUNBOOK: runbook, MEMO: memo}
    before = {path: text.replace("Retry", "Try") for path, text in files.items()}
    create_repository(root, [("Start", before), ("Reword", files)])
    return measure((*RECONCILE, "check"), root, home, finds=True)


def _writes(root: Path, home: Path) -> Iterator[tuple[str, Cost]]:
    """After a check, so with warm caches."""
    subprocess.run([sys.executable, "-m", "benchmarks.generate", "large", str(root)], check=True)
    command = *RECONCILE, "check", "--format", "json"
    report = json.loads(subprocess.run(command, cwd=root, env=environment(home), capture_output=True).stdout)
    yield "large: stamp", measure((*RECONCILE, "stamp"), root, home)
    git(root, "reset", "--quiet", "--hard")
    plan = home / "plan.json"
    plan.write_text(json.dumps(list(_decisions(report))))
    yield "large: a pass", measure((*RECONCILE, "resolve", "--plan", str(plan)), root, home)


def _decisions(report: dict[str, Any]) -> Iterator[dict[str, str]]:
    """Of twenty, one rewords its rule, two keep their line, two rewrite it, and the others retire it."""
    by_line = {finding["line_id"]: finding for finding in (*report["findings"], *report["worth_a_look"])}
    for number, finding in enumerate(list(by_line.values())[:_DECISIONS]):
        decision = {"id": finding["id"], "lost": "none" if number % 10 == 1 else "memo"}
        if number % 10 == 2:
            decision["text"] = f"Note {number} was rewritten."
        elif number % 20 == 0 and finding["rule"]:
            decision |= {"lost": "runbook", "rule_text": f"Follow {finding['rule']['id']} as revised."}
        yield decision


def _costs(pattern: str, folder: Path) -> Iterator[tuple[str, Cost]]:
    for number, (name, runbook, memo) in enumerate(_workspaces()):
        if re.search(pattern, name):
            yield name, _check(folder / str(number), folder / f"home-{number}", runbook, memo)
    if re.search(pattern, "large: stamp, a pass"):
        yield from _writes(folder / "large", folder / "home")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="")
    pattern = parser.parse_args().pattern
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, cost in _costs(pattern, Path(folder)):
            cpu = f"{cost.cpu_seconds:7.2f} s of CPU" if cost.cpu_seconds else ""
            print(f"{name:42}{cost.seconds:7.2f} s{cpu}", flush=True)


if __name__ == "__main__":
    main()
