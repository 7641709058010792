from hypothesis import given
from hypothesis import strategies as st

from reconcile_tui.documents.memo.reading import read_items
from reconcile_tui.workspace.reading.load import load
from reconcile_tui.workspace.reading.memo_changes import _differing, memo_changes
from reconcile_tui.workspace.workspace import open_workspace
from tests.shop import open_shop

A, B, C = "Apples keep for a month.", "The boiler knocks twice\n  before it starts.", "Cats own the sofa."


def changes(repo):
    found = memo_changes(load(open_workspace(repo.root)))
    return [(one.before, one.after, one.commit and one.commit.subject) for one in found if one.before]


def test_only_real_changes_count(tmp_path):
    shop = open_shop(tmp_path / "shop", f"- {A}\n- {B}\n- {C}\n")
    moved = f"- {C} [rb 1.0.0]\n- {' '.join(B.split())}\n- {A}\n"
    shop.commit({"memo.md": moved}, "Move, stamp and rewrap")
    shop.commit({"memo.md": None, "MEMORY.md": moved}, "Rename")
    shop.commit({"MEMORY.md": moved.replace("month", "week")}, "Correct")
    shop.write({"MEMORY.md": shop.read("MEMORY.md").partition("\n")[2]})
    assert changes(shop) == [(A, A.replace("month", "week"), "Correct"), (C, None, None)]


def test_a_merge_does_not_repeat_its_branch(tmp_path):
    shop = open_shop(tmp_path / "shop", f"- {A}\n- {B}\n- {C}\n")
    shop.git("switch", "-qc", "work")
    shop.commit({"memo.md": f"- {B}\n- {C}\n"}, "No apples")
    shop.git("switch", "-q", "main")
    shop.commit({"memo.md": f"- {A}\n- {B}\n"}, "No cats")
    shop.git("merge", "-q", "--no-edit", "work")
    assert sorted(changes(shop)) == [(A, None, "No apples"), (C, None, "No cats")]


PARTS = [
    *("- a", "- b\n  wraps", "- c\n  - under c", "\n## Heading\n", "\nA paragraph.\n", "1. first"),
    *("\n```\n- in a fence\n- and more\n```\n", "\n| x | y |\n| - | - |\n| 1 | 2 |\n| 3 | 4 |\n"),
]


@given(
    st.permutations(PARTS), st.integers(0, len(PARTS) - 1), st.sampled_from(["more", "wraps", "3", "under"])
)
def test_skipping_the_shared_ends_finds_the_same(parts, place, word):
    def difference(old, new):
        before, after = ({item.text for item in read_items("memo.md", text)} for text in (old, new))
        return before - after, after - before

    old = "\n".join(parts)
    for new in ("\n".join(parts[:place] + parts[place + 1 :]), old.replace(word, "other")):
        assert difference(*_differing(old, new)) == difference(old, new)
