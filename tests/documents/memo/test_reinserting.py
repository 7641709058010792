import pytest

from reconcile_tui.documents.memo.reading import read_items
from reconcile_tui.documents.memo.reinserting import reinsert
from reconcile_tui.documents.splice import spliced


def restored(old, text, *wordings):
    wanted = [item for item in read_items("memo.md", old) if item.text in wordings]
    for _, splice in reinsert("memo.md", text, old, wanted):
        text = spliced(text, [splice])
    return text


@pytest.mark.parametrize(
    ("old", "text", "wording"),
    [
        ("- a\n- b\n- c\n", "- a\n- c\n", "b"),
        ("- a\n- b", "- a", "b"),
        ("# A\n\n- a\n\n# Never\n\n- b\n", "# A\n\n- a\n", "b"),
        ("a\n§\nb\n§\nc", "a\n§\nc", "b"),
        ("| h |\n| - |\n| a |\n| b |\n", "| h |\n| - |\n| a |\n", "b"),
    ],
)
def test_a_plain_deletion_is_undone_exactly(old, text, wording):
    assert restored(old, text, wording) == old


def test_todays_line_endings_are_kept():
    assert restored("- a\n- b\n", "- a\r\n", "b") == "- a\r\n- b\r\n"


def test_a_ban_comes_back_as_a_ban_and_makes_no_other_line_one():
    text = restored("## Never\n\n- Push to main\n", "## Always\n\n- Tag first\n", "Push to main")
    under = {item.text: item.context.headings for item in read_items("memo.md", text)}
    assert under == {"Tag first": ("Always",), "Push to main": ("Never",)}
