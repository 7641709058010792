import pytest

from reconcile_tui.workspace.workspace import open_workspace
from tests.support import Repo

RULE = "- Run tests before every commit.\n"


def runbooks(repo, files, **flags):
    repo.write(files)
    found = open_workspace(repo.root, **flags).found
    return [runbook.path for runbook in found.runbooks], found.warnings


def test_an_import_is_relative_to_its_own_file(repo):
    files = {".claude/CLAUDE.md": "Be brief.\n\n@docs/x.md\n", "docs/x.md": RULE, "memo.md": RULE}
    found, [warning] = runbooks(repo, files)
    assert found == [".claude/CLAUDE.md"]
    assert warning.startswith(".claude/CLAUDE.md:3: @docs/x.md loads nothing")
    assert repo.findings() == []
    repo.write({".claude/CLAUDE.md": "Be brief.\n\n@../docs/x.md\n"})
    assert [(found["kind"], found["rule"]["path"]) for found in repo.findings()] == [
        ("absorbed", "docs/x.md")
    ]


def test_a_cycle_of_imports_reads_each_file_once(repo):
    files = {"CLAUDE.md": f"{RULE}\n@a.md", "a.md": f"{RULE}\n@b.md", "b.md": f"{RULE}\n@a.md @CLAUDE.md"}
    assert runbooks(repo, files) == (["CLAUDE.md", "a.md", "b.md"], ())
    assert len(runbooks(repo, {"CLAUDE.md": "@a.md", "a.md": "@CLAUDE.md"})[0]) == 1


@pytest.mark.parametrize(
    "text",
    ["Write `@x.md` there.", "```\n@x.md\n```", "<!-- @x.md -->", "Mail me@x.md.", "Ask @ann, @types/node."],
)
def test_what_is_not_an_import(repo, text):
    assert runbooks(repo, {"CLAUDE.md": f"{RULE}\n{text}\n", "x.md": RULE}) == (["CLAUDE.md"], ())


def test_imports_stop_after_four_hops(repo):
    files = {f"{n}.md": f"{RULE}\n@{n + 1}.md\n" for n in range(1, 7)} | {"CLAUDE.md": f"{RULE}\n@1.md\n"}
    found, [warning] = runbooks(repo, files)
    assert found == ["CLAUDE.md", "1.md", "2.md", "3.md", "4.md"]
    assert "limit of 4 imports" in warning


def test_an_import_out_of_the_workspace_needs_naming(repo, home):
    Repo(home).write({"mine.md": RULE})
    found, [warning] = runbooks(repo, {"CLAUDE.md": f"{RULE}\n@~/mine.md\n"})
    assert (found, "leads out of the workspace" in warning) == (["CLAUDE.md"], True)
    assert runbooks(repo, {}, runbooks=("CLAUDE.md", "~/mine.md")) == (["CLAUDE.md", "~/mine.md"], ())


def test_an_imported_memo_stays_a_memo(repo):
    files = {"CLAUDE.md": f"{RULE}\n@MEMORY.md\n", "MEMORY.md": RULE, "other.md": RULE}
    assert runbooks(repo, files)[0] == runbooks(repo, {}, memos=("other.md",))[0] == ["CLAUDE.md"]


def test_an_import_takes_the_scope_of_its_importer(repo):
    repo.write({"web/CLAUDE.md": f"{RULE}\n@style.md\n", "web/style.md": RULE})
    assert [runbook.scope for runbook in open_workspace(repo.root).found.runbooks] == [("web/**",)] * 2


def test_a_link_checked_out_as_text_is_one_runbook_and_a_warning(repo):
    found, [warning] = runbooks(repo, {"AGENTS.md": RULE, "CLAUDE.md": "AGENTS.md"})
    assert found == ["AGENTS.md"]
    assert warning.startswith("CLAUDE.md holds only the text 'AGENTS.md'")


@pytest.mark.parametrize(
    "text",
    [
        "@docs/rules.md\r\n",
        "See @docs/rules.md for the rules.",
        "# Claude\n\nThis file guides the agent.\n\nRead [the rules](docs/rules.md) first.\n",
    ],
)
def test_a_pointer_file_gives_way_to_its_target(repo, text):
    assert runbooks(repo, {"CLAUDE.md": text, "docs/rules.md": RULE}) == (["docs/rules.md"], ())


def test_a_runbook_that_merely_cites_a_document_does_not_take_it_in(repo):
    text = f"{RULE}- Never force-push.\n- See docs/design.md for the design.\n"
    assert runbooks(repo, {"AGENTS.md": text, "docs/design.md": RULE})[0] == ["AGENTS.md"]


def test_a_pointer_file_with_a_rule_of_its_own_stays(repo):
    files = {"AGENTS.md": RULE, "CLAUDE.md": "@AGENTS.md\n\n- Use plan mode for billing.\n"}
    assert runbooks(repo, files)[0] == ["AGENTS.md", "CLAUDE.md"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_index_brings_in_its_topic_files_and_no_others(repo, encoding):
    topic = "---\r\nname: cache\r\ndescription: Where it is\r\n---\r\nIn Redis."
    index = "- [Cache](notes/the%20cache.md) — Redis\n- [Design](design.md)\n- [Out](../x.md)\n"
    repo.write({"MEMORY.md": index, "notes/the cache.md": topic.encode(encoding), "design.md": RULE})
    Repo(repo.root.parent).write({"x.md": topic})
    assert [memo.path for memo in open_workspace(repo.root).found.memos] == [
        "MEMORY.md",
        "notes/the cache.md",
    ]
