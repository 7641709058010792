"""Data that release 0.1 wrote. Every later release must open it: never regenerate these files."""

import shutil
from pathlib import Path

import pytest

from reconcile_tui.operations.garbage_pass.apply import apply_pass
from reconcile_tui.operations.garbage_pass.saved_pass import SavedPass
from reconcile_tui.workspace.reading.load import load
from reconcile_tui.workspace.workspace import open_workspace

STORED = Path(__file__).parent / "release-0.1"
FIRST_PASS = "c172d6a8d285"


@pytest.fixture(autouse=True)
def stored(repo):
    shutil.copytree(STORED / "workspace", repo.root, dirs_exist_ok=True)
    repo.commit()


def test_the_chain_verifies_and_tells_its_story(repo):
    assert repo.run("verify", "--expect", "c4bfe7037cc0").code == 0
    blocks = repo.run("replay", "--chain", STORED / "workspace/.reconcile/chain", "--format", "json").json[
        "blocks"
    ]
    types = ["pass", "pass", "revert", "signal", "signal", "worker", "settle"]
    assert [block["meta"]["type"] for block in blocks] == types
    assert [block["reverted"] for block in blocks[:3]] == [False, True, False]


def test_the_config_and_every_stamp_are_read(repo):
    contents = load(open_workspace(repo.root))
    config = contents.workspace.config
    assert (config.fail_on, config.min_confidence) == (("contradicting", "resurrected"), 0.6)
    assert (config.max_age_versions, config.secret_sources) == (1000, {".env": "team vault"})
    assert [line.stamp_problem for line in contents.lines if line.stamp_problem] == []
    assert contents.lines[-2].leans_on == (contents.runbook("AGENTS.md").rules[0].id,)


def test_ids_keeps_and_endings_hold(repo):
    repo.commit({"memo.md": repo.read("memo.md") + "- Warn players 5 minutes before a restart.\n"})
    found = repo.findings()
    assert "ece5758f" in [finding["id"] for finding in found]
    assert "resurrected" in [finding["kind"] for finding in found]
    assert "Never restart a realm during a tournament." not in [finding["text"] for finding in found]


def test_a_block_can_be_reverted_and_the_chain_goes_on(repo):
    assert repo.run("revert", FIRST_PASS, "--user", "Ops").code == 0
    assert "- Warn players 5 minutes before a restart. [rb 1.0.0 cl-1 #restart-warning]\n" in repo.read(
        "memo.md"
    )
    assert "text: Cap each realm at 200 players." in repo.read("runbook.yaml")
    assert repo.run("verify").code == 0


def test_a_saved_pass_resumes_and_applies(repo):
    workspace = open_workspace(repo.root)
    workspace.state.mkdir(parents=True)
    shutil.copy(STORED / "pass.jsonl", workspace.state)
    [decision] = SavedPass(workspace).decisions.values()
    assert decision.reason == "Players were charged twice."
    assert apply_pass(workspace, [decision]).plan.skipped == []
    assert "Retry a failed shop payment up to 5 times." not in repo.read("memo.md")
