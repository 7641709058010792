import shutil
import tempfile
from pathlib import Path

import pytest

from reconcile_tui.documents.runbook.reading import read_runbook
from reconcile_tui.operations.demo import build_demo, is_sample, sample_folder
from tests.support import Repo, run

STORY = {
    "Deploy from the main": ("contradicting", "deploy-branch"),
    "Warn players 5 minutes": ("contradicting", "restart-warning"),
    "Retry a failed shop": ("contradicting", "payment-retries"),
    "Cap each realm at": ("contradicting", "realm-capacity"),
    "Never restart a realm": ("absorbed", "tournament-freeze"),
    "Always back up the": ("absorbed", "backup-first"),
    "Attach the crash dump": ("absorbed", "crash-dumps"),
    "Do not post player": ("absorbed", "player-privacy"),
    "Patch notes on the": ("stale", "patch-notes"),
    "Run `reboot-realms.sh` from the": ("stale", "nightly-reboot"),
    "After the nightly reboot,": ("stale", "nightly-reboot"),
    "Mute the uptime alert": ("stale", "nightly-reboot"),
}


@pytest.fixture
def demo(tmp_path):
    return Repo(build_demo(tmp_path / "demo"))


def by_opening(findings):
    return {" ".join(finding["text"].split()[:4]): finding for finding in findings}


def test_the_ordinary_judge_finds_the_story_and_nothing_else(demo):
    found = by_opening(demo.findings())
    assert {opening: (finding["kind"], finding["rule"]["id"]) for opening, finding in found.items()} == STORY
    assert [opening for opening in found if found[opening]["suggested_loser"] != "memo"] == [
        "Cap each realm at"
    ]


def test_the_sample_tells_the_same_without_git(tmp_path):
    plain = Repo(shutil.copytree(sample_folder(), tmp_path / "plain"))
    assert {opening: finding["kind"] for opening, finding in by_opening(plain.findings()).items()} == {
        opening: kind for opening, (kind, _) in STORY.items()
    }


def test_the_history_is_that_of_the_changelog(demo):
    commits = demo.git("rev-list", "--reverse", "HEAD", "--", "runbook.yaml").split()
    past = [read_runbook("runbook.yaml", demo.git("show", f"{commit}:runbook.yaml")) for commit in commits]
    assert [(runbook.version, runbook.entry) for runbook in past] == [
        ("1.0.0", "cl-1"),
        ("1.1.0", "cl-3"),
        ("1.2.0", "cl-5"),
        ("1.3.0", "cl-8"),
        ("1.4.0", "cl-10"),
    ]
    first = {rule.id: rule.text for rule in past[0].rules}
    assert first["deploy-branch"] == "Deploy from the main branch."
    assert "nightly-reboot" in first
    assert "backup-first" not in first
    assert "rb 1.4.0" not in demo.git("show", "HEAD~:memo.md")
    for name in ("runbook.yaml", "memo.md"):
        assert demo.read(name) == (sample_folder() / name).read_text("utf-8")


def test_everything_is_committed_and_pushed(demo):
    assert demo.git("status", "--short", "--branch") == "## main...origin/main"
    demo.commit(message="More")
    demo.git("push", "--quiet")
    assert demo.git("ls-remote", "origin", "main").split()[0] == demo.git("rev-parse", "HEAD")


def test_the_users_identity_is_used_where_there_is_one(demo):
    assert demo.git("config", "user.name") == "Reviewer"


def test_a_pass_is_committed_with_no_identity_and_strict_settings(home, tmp_path):
    hooks = Repo.create(tmp_path / "hooks")
    hooks.hook("pre-commit", "exit 1")
    (home / "ignore").write_text("*.md\n")
    (home / ".gitconfig").write_text(
        "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n"
        f"[core]\nhooksPath = {hooks.root.as_posix()}/.git/hooks\nexcludesFile = ~/ignore\n"
    )
    demo = Repo(build_demo(tmp_path / "demo"))
    finding = by_opening(demo.findings())["Cap each realm at"]
    wording = "Cap each realm at 150 players."
    result = demo.run("resolve", finding["id"], "--lost", "runbook", "--rule-text", wording)
    assert result.code == 0, result.err
    assert wording in demo.git("show", "HEAD:runbook.yaml")
    assert demo.git("status", "--short") == ""
    assert demo.run("verify").code == 0


@pytest.mark.parametrize("target", [".", "notes.txt"])
def test_a_folder_that_holds_something_is_refused(tmp_path, target):
    (tmp_path / "notes.txt").write_text("mine")
    result = run("demo", tmp_path / target, "--no-ui")
    assert result.code == 2
    assert "not an empty folder" in result.err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("notes.txt", "mine")]


def test_a_failed_build_leaves_the_folder_empty(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "not a date")
    result = run("demo", tmp_path, "--no-ui")
    assert result.code == 2
    assert list(tmp_path.iterdir()) == []


def test_without_a_folder_it_prints_a_temporary_one(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    root = Path(run("demo", "--no-ui").out.strip())
    assert root.is_relative_to(tmp_path.resolve())
    assert (root / "memo.md").is_file()


def test_only_the_untouched_sample_is_the_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert is_sample(sample_folder())
    assert is_sample("sample_workspace")
    copy = shutil.copytree(sample_folder(), tmp_path / "sample_workspace")
    assert is_sample(copy)
    (copy / "memo.md").write_text("- Mine.\n")
    assert not is_sample(copy)
    assert not is_sample(tmp_path)
