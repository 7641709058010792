from hypothesis import given, settings
from hypothesis import strategies as st

from reconcile_tui.documents.text import content_version
from tests.support import MEMO, Repo

RULES = [
    "- Deploy from the main branch.\n",
    "- Deploy only from the release branch.\n",
    "- Reboot each realm nightly with `reboot.sh`.\n",
    "- Never restart during a tournament.\n",
]
NOTES = [
    "- Deploy from the main branch after tests.\n",
    "\n```\n./reboot.sh --nightly\n```\n\n",
    "- Never restart during\n  a tournament.\n",
    "\n| Host | Note |\n|-|-|\n| bastion | runs `reboot.sh` nightly |\n\n",
]


def test_only_unstamped_lines_are_stamped_and_nothing_is_committed(game):
    assert game.run("stamp", "--dry-run").out.endswith("Would stamp 1 line in 1 file.\n")
    assert game.read("memo.md") == MEMO
    assert game.run("stamp", "--format", "json").json == {"stamped": 1, "undated": 0, "files": ["memo.md"]}
    assert game.read("memo.md") == MEMO.replace("tournament.", "tournament. [rb ~1.2.0]")
    assert game.git("status", "--short") == "M memo.md"
    assert game.run("stamp").out == "No line to stamp.\n"


def test_a_stamp_names_its_runbook_among_several(repo):
    repo.commit({"AGENTS.md": RULES[0], "CLAUDE.md": RULES[3], "MEMORY.md": "- A note.\n"})
    repo.run("stamp")
    assert repo.read("MEMORY.md") == f"- A note. [rb AGENTS.md:~{content_version(RULES[0])}]\n"


def test_what_git_cannot_date_is_left(game, tmp_path):
    game.commit({"other": ""})
    game.git("clone", "--depth", "1", game.root.as_uri(), tmp_path / "shallow")
    shallow = Repo(tmp_path / "shallow")
    assert shallow.run("stamp", "--format", "json").json == {"stamped": 0, "undated": 1, "files": []}


@settings(max_examples=10)
@given(
    versions=st.lists(st.sets(st.sampled_from(RULES), min_size=1), min_size=4, max_size=4),
    notes=st.permutations(NOTES),
)
def test_stamping_changes_no_verdict(tmp_path_factory, versions, notes):
    repo = Repo.create(tmp_path_factory.mktemp("stamp") / "project")
    for count, rules in enumerate(versions, 1):
        repo.commit({"AGENTS.md": "".join(sorted(rules)), "MEMORY.md": "".join(notes[:count])})
    before = [(finding["id"], finding["confidence"]) for finding in repo.findings()]
    assert repo.run("stamp", "--format", "json").json["stamped"] == 4
    assert [(finding["id"], finding["confidence"]) for finding in repo.findings()] == before


def test_link_definitions_and_indented_code_get_no_stamp(game):
    rest = '\n[d]: https://example.com/docs "Docs"\n\n    make test\n'
    game.commit({"memo.md": "See [the docs][d].\n" + rest})
    game.run("stamp")
    assert game.read("memo.md") == "See [the docs][d]. [rb ~1.2.0]\n" + rest
