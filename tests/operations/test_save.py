import pytest

from reconcile_tui.workspace.workspace import open_workspace
from tests.chain.support import FILES, MEMO
from tests.operations.doctor.support import TOKEN, clone, published
from tests.support import Repo


@pytest.fixture
def repo(tmp_path):
    return published(tmp_path)


def test_other_work_is_left_alone(repo):
    repo.write({"memo.md": MEMO + "- New.\n", "staged.txt": "a", "loose.txt": "b"})
    repo.git("add", "staged.txt")
    saved = repo.run("save", "--push", "--format", "json").json
    assert (saved["files"], saved["commit"]) == (["memo.md"], repo.git("rev-parse", "origin/main"))
    assert repo.git("status", "--porcelain") == "A  staged.txt\n?? loose.txt"
    assert repo.run("save").out == "Nothing to commit.\n"


@pytest.mark.parametrize(
    ("added", "code"), [(f"- Use {TOKEN}\n", 1), ("<<<<<<< a\n- x\n=======\n- y\n>>>>>>> b\n", 2)]
)
def test_a_secret_or_a_conflict_is_refused(repo, added, code):
    repo.write({"memo.md": MEMO + added})
    before = repo.state()
    result = repo.run("save", "--push")
    assert result.code == code and "memo.md:7" in result.err and TOKEN not in result.err
    assert repo.state() == before


def test_a_rejected_push_keeps_the_commit(repo):
    other = clone(repo)
    theirs = other.commit({"other.txt": "x"})
    other.git("push", "--quiet")
    repo.write({"memo.md": MEMO + "- New.\n"})
    result = repo.run("save", "--push", "--format", "json")
    assert result.code == 2 and "git pull --rebase" in result.err
    assert (result.json["commit"], result.json["pushed"]) == (repo.git("rev-parse", "HEAD"), None)
    assert repo.git("ls-remote", "origin", "main").startswith(theirs)


def test_a_renamed_memo_is_saved_whole(repo):
    repo.git("mv", "memo.md", "MEMORY.md")
    assert repo.run("save").code == 0 and repo.git("status", "--porcelain") == ""


def test_an_unborn_branch(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.write(FILES)
    assert repo.run("doctor").code == 1
    assert repo.run("save", "-m", "Start").code == 0 and repo.git("log", "--format=%s") == "Start"


@pytest.mark.parametrize(
    "config",
    [
        "# Mine.\n",
        "# Mine.\nlogs: no",
        "secret_sources: # Mine.\n",
        "secret_sources: {.env: old} # Mine.\r\n",
    ],
)
def test_a_source_joins_the_config(repo, config):
    repo.write({".reconcile/config.yaml": config})
    assert repo.run("save", "--source", ".env", "a: b", "--source", "*.pem", "#2").code == 0
    assert open_workspace(repo.root).config.secret_sources == {".env": "a: b", "*.pem": "#2"}
    assert "# Mine." in repo.git("show", "HEAD:.reconcile/config.yaml")
    assert repo.run("save", "--source", ".env", TOKEN).code == 1
