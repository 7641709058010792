import pytest

from reconcile_tui.workspace.cache import second_process
from reconcile_tui.workspace.reading import parsing
from reconcile_tui.workspace.reading.load import load
from reconcile_tui.workspace.workspace import open_workspace
from tests.support import await_second_process


@pytest.fixture
def workspace(game, monkeypatch):
    monkeypatch.setattr(second_process, "has_second_core", lambda: True)
    monkeypatch.setattr(parsing, "_FEWEST_READ_AHEAD", 1)
    game.commit({"MEMORY.md": "# More\n\n- One more note. [rb 1.0 #a]\n"})
    return open_workspace(game.root)


def test_memos_that_were_read_ahead_are_not_parsed_here(workspace, monkeypatch, tmp_path):
    expected = load(workspace)
    monkeypatch.setenv("RECONCILE_HOME", str(tmp_path / "fresh"))
    with parsing.reading_ahead(expected.memos, expected.documents) as so_far:
        await_second_process()
        assert sorted(so_far()) == [1, 5]
    monkeypatch.setattr(parsing, "read_items", None)
    assert load(workspace).lines == expected.lines


def test_no_process_is_started_for_memos_that_are_cached(workspace):
    contents = load(workspace)
    with parsing.reading_ahead(contents.memos, contents.documents) as so_far:
        assert so_far is None
