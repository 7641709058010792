"""A small workspace whose findings follow from stamps and git alone, whatever a judge makes of the words."""

from tests.support import Repo

RUNBOOK = """version: 1.0.0
rules:
  - id: deploy
    text: Deploy from the main branch.
  - id: backups
    text: Keep backups for 30 days.
changelog:
  - id: cl-1
    version: 1.0.0
    change: added
    rule: backups
"""
KETTLE = "The kettle needs descaling."
LEANING = "- The wombat dislikes Tuesdays. [rb 1.0.0 cl-1 #deploy]\n"
MEMO = f"# Notes\n\n- {KETTLE} [rb 1.0.0 cl-1]\n{LEANING}"
BAD_STAMP = "- Otters prefer the blue bucket. [rb 9.9.9]\n"
HOSTILE = '<script>alert(1)</script> `a` | [x](http://example.com) @all "q" {0} 100% ::error::x \x1b[31m'
EDITED = RUNBOOK.replace("the main branch", "a signed tag")
RELEASED = EDITED.replace("version: 1.0.0\nrules", "version: 1.1.0\nrules") + (
    "  - id: cl-2\n    version: 1.1.0\n    date: 2026-03-06\n    change: changed\n    rule: deploy\n"
    "    was: Deploy from the main branch.\n    note: Main takes unreviewed merges.\n"
)


def open_shop(root, memo=MEMO):
    repo = Repo.create(root)
    repo.commit({"runbook.yaml": RUNBOOK, "memo.md": memo}, "Open the shop")
    return repo


def commit_as(repo, author, files, message, date="2026-03-06T12:00:00Z"):
    repo.write(files)
    repo.git("add", "--all")
    repo.git("commit", "--quiet", f"--author={author} <a@example.com>", f"--date={date}", "-m", message)
    return repo.git("rev-parse", "HEAD")


def decide(repo, name, lost, *options):
    """Gives the block's hash."""
    result = repo.run("resolve", name, "--lost", lost, "--format", "json", *options)
    assert result.code == 0, result.err
    return result.json["block"]


def kinds(repo, *options):
    return [finding["kind"] for finding in repo.findings(*options)]
