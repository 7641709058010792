import pytest

from tests.chain.support import MEMO, RUNBOOK
from tests.operations.doctor.support import TOKEN, fixed, named, risks


def missing(repo):
    return [path for kind, path in named(repo) if kind == "missing-tool"]


def with_rule(text):
    return {"runbook.yaml": RUNBOOK.replace("rules:\n", f"rules:\n  - id: tool\n    text: {text}\n")}


def test_a_script_and_what_it_needs_were_never_committed(repo):
    repo.commit({**with_rule("Run `scripts/[d]eploy.sh` to release."), ".gitignore": "*.log\n"})
    script = 'source "$(dirname "$0")/lib.sh"\npython3 scripts/notify.py --config conf/shop.json > out.txt\n'
    needed = {"scripts/lib.sh": "", "scripts/notify.py": "import helper\n", "conf/shop.json": "{}"}
    needed |= {"scripts/[d]eploy.sh": script, "scripts/helper.py": "open('run.log')\n"}
    repo.write({**needed, "out.txt": "", "run.log": "", "scripts/deploy.sh": "", "work.txt": ""})
    repo.git("add", "work.txt")
    assert set(missing(repo)) == set(needed)
    for path in needed:
        fixed(repo, "missing-tool", path)
    assert repo.git("status", "--porcelain").split("\n") == [
        "A  work.txt",
        "?? out.txt",
        "?? scripts/deploy.sh",
    ]


def test_an_ignored_script_is_added_unless_it_holds_a_secret(repo):
    repo.commit({**with_rule("Run `./sync.sh`, then `./login.sh`."), ".gitignore": "*.sh\n"})
    repo.write({"sync.sh": "true\n", "login.sh": f"export T={TOKEN}\n"})
    fixed(repo, "missing-tool", "sync.sh")
    fixed(repo, "missing-tool", "login.sh", SOURCE="the wiki")
    assert repo.git("ls-files", "*.sh") == "sync.sh"


def test_a_deleted_script_comes_back(repo):
    repo.commit({**with_rule("Back up with `tools/backup.sh`."), "tools/backup.sh": "true\n"})
    repo.write({"tools/backup.sh": None})
    fixed(repo, "missing-tool", "tools/backup.sh")
    repo.commit({"tools/backup.sh": None})
    fixed(repo, "missing-tool", "tools/backup.sh")
    assert repo.git("show", "HEAD:tools/backup.sh") == "true"


def test_a_script_that_git_never_had(repo):
    repo.commit(
        {
            "memo.md": MEMO + "- Run `bash warm.sh` first.\n",
            "go.sh": ". ./env.sh\n",
            **with_rule("Run `./go.sh`."),
        }
    )
    assert "go.sh:1 relies on it" in next(one for one in risks(repo) if one["path"] == "env.sh")["reason"]
    fixed(repo, "missing-tool", "env.sh", SOURCE="the base image")
    fixed(repo, "missing-tool", "warm.sh")
    assert repo.read("memo.md") == MEMO


@pytest.mark.parametrize(
    "line",
    [
        "We removed `scripts/old.sh`; do not bring it back.",
        "Run `node dist/index.js` after the build.",
        "Run `python path/to/script.py` to try one.",
        "Run `scripts/test.sh` in the package.",
        "The route /api/v1/users.json is slow, and job.patch is a method.",
        "Run `~/bin/sync.sh` and `../../outside.sh` at night.",
    ],
)
def test_quiet_on_what_only_looks_like_a_tool(repo, line):
    repo.commit({"memo.md": f"{MEMO}- {line}\n", "packages/web/scripts/test.sh": ""})
    assert missing(repo) == []
