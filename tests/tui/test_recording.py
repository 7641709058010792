from tests.support import Repo
from tests.tui.support import (
    DEPLOY,
    MEMO,
    RETRIES,
    RUNBOOK,
    blocks,
    driving,
    saved,
)


def is_pushed(repo):
    return repo.git("rev-parse", "HEAD") == repo.git("--git-dir=../remote.git", "rev-parse", "main")


async def test_the_summary_offers_to_push(project):
    async with driving(project) as app:
        await app.press("r", "a", "enter")
        assert "1 commit not pushed" in app.text and not is_pushed(project)
        await app.press("P")
        assert "Pushed to origin/main" in app.text and is_pushed(project)
        await app.press("enter", "q")
        assert not app.app.is_running


async def test_quitting_warns_of_work_that_is_not_pushed(project):
    async with driving(project) as app:
        await app.press("r", "a", "enter", "enter", "q")
        assert "Quit?" in app.text and "1 commit not pushed" in app.text
        await app.press("escape")
        assert app.app.is_running
        await app.press("q", "P")
        assert not app.app.is_running
    assert is_pushed(project)


async def test_a_refused_push_says_so_and_does_not_quit(project):
    project.commit({"memo.md": MEMO + "- One more.\n"})
    project.hook("pre-push", "echo closed for the night >&2; exit 1")
    async with driving(project) as app:
        await app.press("q", "P")
        assert "closed for the night" in app.text and app.app.is_running
        await app.press("escape", "P", "enter")
        assert "closed for the night" in app.text
    assert not is_pushed(project)


async def test_a_failed_apply_changes_nothing_and_keeps_the_decisions(project):
    project.hook("pre-commit", "echo '[/bold] lint failed' >&2; exit 1")
    before = project.state()
    async with driving(project) as app:
        await app.press("r", "a", "enter")
        assert "[/bold] lint failed" in app.text and "decisions are still saved" in app.text
        assert project.state() == before and list(saved(project)) == [DEPLOY]
        await app.press("escape", "q")
    assert "lint failed" in str(app.app.return_value)
    project.write({".git/hooks/pre-commit": None})
    async with driving(project) as app:
        await app.press("a", "enter")
    assert DEPLOY not in project.read("memo.md")


async def test_without_a_git_identity_the_preview_cannot_be_confirmed(project, home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    before = project.state()
    async with driving(project) as app:
        await app.press("r", "a")
        assert "user.name" in app.text
        await app.press("enter")
    assert project.state() == before


async def test_the_preview_shows_skips_and_warnings_and_a_skipped_decision_stays_saved(project):
    async with driving(project) as app:
        await app.press("r", "r")
        project.write({"memo.md": MEMO.replace(DEPLOY, "Edited meanwhile.")})
        await app.press("a")
        assert "the line has changed or gone" in app.text and "earlier uncommitted edits" in app.text
        await app.press("enter")
        assert "Recorded block" in app.text and "Skipped on both sides" in app.text
    assert RETRIES not in project.read("memo.md") and list(saved(project)) == [DEPLOY]


async def test_the_chain_is_browsed_verified_and_reverted(project):
    async with driving(project) as app:
        await app.press("r", "a", "enter", "enter", "4")
        assert "The chain verifies" in app.text and f'Retired in memo.md: "{DEPLOY}"' in app.text
        await app.press("U")
        assert f"+│ - {DEPLOY}" in app.text and DEPLOY not in project.read("memo.md")
        await app.press("enter", "enter")
        assert project.read("memo.md") == MEMO and len(blocks(project)) == 2
        await app.press("j", "U")
        assert "reverted already" in app.text
        first = next(project.root.glob(".reconcile/chain/*/*1-*.json"))
        first.write_text(first.read_text().replace("contradicting", "absorbed"))
        await app.press("v")
        assert "The chain is broken" in app.text and "edited" in app.text


async def test_a_folder_without_git_is_written_in_place(tmp_path, judges):
    folder = Repo(tmp_path)
    folder.write({"runbook.yaml": RUNBOOK, "memo.md": MEMO})
    async with driving(folder) as app:
        await app.press("r", "a")
        assert "not in git" in app.text
        await app.press("enter")
    assert DEPLOY not in folder.read("memo.md") and len(blocks(folder)) == 1
