import pytest

FOLDER = ".claude/agent-memory/ops"
INDEX = f"{FOLDER}/MEMORY.md"
ONE = "- [Packer](packer.md) — it is slow\n"
TWO = "- [Realms](realms.md) — how many there are\n"
FRONT = "---\nname: note\ndescription: a note\n---\n\n"


@pytest.fixture
def indexed(repo):
    repo.commit(
        {
            "CLAUDE.md": "- Read packer.md before a build.\n",
            INDEX: ONE + TWO,
            f"{FOLDER}/packer.md": FRONT + "The packer is slow.\n\n**Why:** it runs on one core.\n",
            f"{FOLDER}/realms.md": FRONT + "There are ten realms.\n\nSee [[packer]] for builds.\n",
        }
    )
    return repo


@pytest.mark.parametrize("lines", [["MEMORY.md:1"], ["packer.md:6"], ["MEMORY.md:1", "packer.md:6"]])
def test_an_index_line_and_its_topic_go_together_and_come_back_together(indexed, lines):
    before = indexed.state()[0]
    result = indexed.run(
        "resolve", *(f"{FOLDER}/{line}" for line in lines), "--lost", "memo", "--format", "json"
    )
    assert indexed.read(INDEX) == TWO
    assert not (indexed.root / FOLDER / "packer.md").exists()
    assert indexed.git("status", "--short") == ""
    assert "CLAUDE.md:1: the runbook cites packer.md" in result.err
    assert "links to [[packer]]" in result.err
    assert indexed.run("revert", result.json["block"]).code == 0
    assert {path: indexed.state()[0][path] for path in before} == before


def test_a_topic_with_notes_left_keeps_its_index_line(indexed):
    indexed.run("resolve", f"{FOLDER}/realms.md:6", "--lost", "memo")
    assert indexed.read(INDEX) == ONE + TWO
    assert indexed.read(f"{FOLDER}/realms.md") == FRONT + "See [[packer]] for builds.\n"


def test_retiring_the_index_line_of_several_notes_leaves_the_link(indexed):
    indexed.run("resolve", f"{INDEX}:2", "--lost", "memo")
    assert indexed.read(INDEX) == ONE + "- [Realms](realms.md)\n"
    again = indexed.run("resolve", f"{INDEX}:2", "--lost", "memo")
    assert again.code == 2
    assert "still holds 2 notes" in again.err


def test_a_runbook_that_cites_an_entry_by_id_is_named(repo):
    entry = "# Learnings\n\n## [LRN-20310105-001] correction\n\nUse pnpm.\n"
    repo.commit({"AGENTS.md": "- No yarn (see LRN-20310105-001).\n", ".learnings/LEARNINGS.md": entry})
    result = repo.run("resolve", ".learnings/LEARNINGS.md:5", "--lost", "memo")
    assert "AGENTS.md:1: the runbook cites LRN-20310105-001" in result.err
    assert repo.read(".learnings/LEARNINGS.md") == "# Learnings\n"
