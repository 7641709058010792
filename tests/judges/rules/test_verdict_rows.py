import json
import sys

import pytest

from reconcile_tui.judges.rules import verdict_rows
from reconcile_tui.judges.rules.judge import RulesJudge
from reconcile_tui.judges.rules.verdict_rows import judged_rows
from reconcile_tui.workspace.cache import second_process
from reconcile_tui.workspace.reading.load import load
from reconcile_tui.workspace.workspace import open_workspace
from tests.support import await_second_process


@pytest.fixture
def share(game, monkeypatch):
    """Checks the shared verdicts, and gives how many lines this process had to judge."""
    contents = load(open_workspace(game.root))
    expected = json.dumps(list(judged_rows(contents.lines, contents.rules)))
    own = []
    monkeypatch.setattr(second_process, "has_second_core", lambda: True)
    monkeypatch.setattr(verdict_rows, "_FEWEST_SHARED", 0)
    judge = RulesJudge.judge

    def slowly(self, lines, rules):
        """It judges a line only once the other process has ended."""
        for line in lines:
            await_second_process()
            own.append(line)
            yield from judge(self, [line], rules)

    monkeypatch.setattr(RulesJudge, "judge", slowly)

    def run():
        assert (
            json.dumps(list(verdict_rows.shared_rows(contents.lines[::-1], contents.rules))[::-1]) == expected
        )
        return len(own)

    return run


def test_the_other_process_takes_what_this_one_has_not_reached(share):
    assert share() <= 1


def test_it_imports_nothing_from_the_workspace(share, game, monkeypatch):
    game.write({"pickle.py": "raise SystemExit", "reconcile_tui/__init__.py": "raise SystemExit"})
    monkeypatch.chdir(game.root)
    assert share() <= 1


def test_without_a_python_to_start_this_process_judges_all(share, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert share() == 5


def test_if_it_dies_this_process_judges_all(share, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONHOME", str(tmp_path / "missing"))
    assert share() == 5


def test_verdicts_of_other_code_are_not_used(share, monkeypatch):
    monkeypatch.setattr(second_process, "edition", lambda: "upgraded meanwhile")
    assert share() == 5
