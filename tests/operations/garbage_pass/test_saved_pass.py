from dataclasses import asdict, replace

import pytest

from reconcile_tui.errors import ReconcileError
from reconcile_tui.model import Stamp
from reconcile_tui.operations.check import check
from reconcile_tui.operations.garbage_pass.apply import apply_pass
from reconcile_tui.operations.garbage_pass.decisions import decide
from reconcile_tui.operations.garbage_pass.saved_pass import SavedPass
from reconcile_tui.workspace.workspace import open_workspace


@pytest.fixture
def workspace(game):
    return open_workspace(game.root)


@pytest.fixture
def made(workspace):
    report = check(workspace)
    return [decide(report, finding, "memo", reason="password=hunter2x9") for finding in report.findings]


def test_a_pass_resumes_with_its_undo_and_leaves_the_work_tree_alone(game, workspace, made):
    before = game.state()
    SavedPass(workspace).decide(made[0])
    SavedPass(workspace).decide(*made[1:])
    assert list(SavedPass(workspace).decisions.values()) == made
    assert list(SavedPass(workspace).undo()) == made[1:]
    assert list(SavedPass(workspace).decisions.values()) == made[:1]
    assert "hunter2" not in (workspace.state / "pass.jsonl").read_text()
    assert game.state() == before


def test_a_row_cut_short_by_a_crash_costs_only_itself(workspace, made):
    SavedPass(workspace).decide(made[0])
    with (workspace.state / "pass.jsonl").open("a") as stream:
        stream.write('\n{"format": 1, "deci')
    SavedPass(workspace).decide(made[1])
    assert list(SavedPass(workspace).decisions.values()) == made[:2]


def test_forgetting_keeps_the_rest(workspace, made):
    saved = SavedPass(workspace)
    saved.decide(*made)
    saved.forget({made[0].finding})
    assert list(SavedPass(workspace).decisions.values()) == made[1:]
    saved.forget(set(saved.decisions))
    assert not (workspace.state / "pass.jsonl").exists()


def test_a_later_format_is_refused_and_not_overwritten(workspace):
    workspace.state.mkdir(parents=True)
    (workspace.state / "pass.jsonl").write_text('{"format": 2, "decide": []}')
    with pytest.raises(ReconcileError, match=r"pass.jsonl:1: .*later release"):
        SavedPass(workspace)


@pytest.mark.parametrize(
    "damage",
    [
        {"finding": []},
        {"kind": {"x": []}},
        {"lost": "nobody"},
        {"line": {}},
        {"line_text": ["x"]},
        {"twins": "x"},
        {"rule": ["x"]},
        {"text": True},
        {"rule_text": {}},
        {"seen": (Stamp(None),)},
        {"seen": (Stamp("1.0", runbook=[]),)},
        {"seen": (Stamp("1.0", rules=(None,)),)},
    ],
)
def test_a_field_of_the_wrong_type_is_refused(workspace, made, damage):
    SavedPass(workspace)._append({"decide": [asdict(replace(made[0], **damage))]})
    with pytest.raises(ReconcileError, match=r"pass.jsonl:2: .*damaged"):
        SavedPass(workspace)


def test_a_decision_that_adds_a_rule_without_wording_is_skipped(game, workspace, made):
    before = game.state()
    applied = apply_pass(workspace, [replace(made[0], lost="runbook", rule=None)])
    assert [skipped.why for skipped in applied.plan.skipped] == [
        "it gives no wording for the rule that it adds."
    ]
    assert game.state() == before
