import pytest

from reconcile_tui.documents.markdown.outline import refuse_conflict_markers
from reconcile_tui.documents.memo.reading import items_by_id, read_items
from reconcile_tui.errors import ReconcileError
from reconcile_tui.model import Context

MEMO = """\
---
name: notes
description: not an item
---
# Notes

A paragraph that
wraps.

**Never:**
- Push to main
  on a Friday. [rb 1.0]
  - Not even a fix.

| Mistake | Instead |
| --- | --- |
| Ran yarn | Use pnpm [rb 2.0] |

| Ran npx | Use pnpm dlx |

```sh
# not a heading
make test
```
[rb 3.0]

## 2031-01-05 - Slow lists
**Learning:** Lists redraw whole.
**Action:** Draw visible rows.
## Next
Last line"""


def test_every_shape_is_one_item_with_its_lines_and_stamp():
    found = [
        (item.shape, item.line, item.end_line, item.text, [written.stamp.version for written in item.stamps])
        for item in read_items("memo.md", MEMO)
    ]
    assert found == [
        ("paragraph", 7, 8, "A paragraph that wraps.", []),
        ("paragraph", 10, 10, "**Never:**", []),
        ("bullet", 11, 12, "Push to main on a Friday.", ["1.0"]),
        ("bullet", 13, 13, "Not even a fix.", []),
        ("row", 17, 17, "Ran yarn | Use pnpm", ["2.0"]),
        ("row", 19, 19, "Ran npx | Use pnpm dlx", []),
        ("fence", 21, 24, "# not a heading\nmake test", ["3.0"]),
        ("entry", 28, 29, "**Learning:** Lists redraw whole.\n**Action:** Draw visible rows.", []),
        ("paragraph", 31, 31, "Last line", []),
    ]


def test_an_item_is_read_with_its_heading_lead_in_parent_and_columns():
    items = read_items("memo.md", MEMO)
    assert items[3].context == Context(("Notes",), "**Never:**", ("Push to main on a Friday.",))
    assert items[5].context.columns == ("Mistake", "Instead")


def test_section_sign_entries():
    items = read_items("MEMORY.md", "One\nline more\n§\nTwo [rb 1]\n§\nThree")
    assert [(item.line, item.text) for item in items] == [(1, "One\nline more"), (4, "Two"), (6, "Three")]


@pytest.mark.parametrize(
    "resaved",
    [
        MEMO.replace("\n", "\r\n"),
        MEMO.replace("\n", "\r"),
        MEMO + "\n",
        MEMO.replace("  - Not", "\t- Not"),
        MEMO.replace("- Push", "-\xa0Push"),
        MEMO.replace(" [rb 1.0]", "").replace("[rb 3.0]", "[rb 4.0]"),
        MEMO.replace("that\nwraps", "that wraps").replace("# Notes\n", "\n\n# Notes\n"),
    ],
)
def test_ids_ignore_line_numbers_wrapping_stamps_and_line_endings(resaved):
    assert list(items_by_id("memo.md", resaved)) == list(items_by_id("memo.md", MEMO))


def test_ids_tell_twins_contexts_and_paths_apart():
    text = "# A\n- Same\n- Same\n# B\n- Same\n"
    assert len({*items_by_id("a.md", text), *items_by_id("b.md", text)}) == 6


def test_deep_nesting_is_read_to_the_end_or_refused_by_name():
    def nested(depth):
        return "".join(f"{'  ' * level}- n{level}\n" for level in range(depth)) + "\nEnd.\n"

    assert read_items("memo.md", nested(30))[-1].text == "End."
    with pytest.raises(ReconcileError, match="limit of 100 levels"):
        read_items("memo.md", nested(150))


def test_conflict_markers_are_refused_unless_they_are_an_example():
    conflict = "<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> other\n"
    refuse_conflict_markers("memo.md", f"```\n{conflict}```\n")
    with pytest.raises(ReconcileError, match=r"memo.md:2: the file holds merge conflict markers"):
        refuse_conflict_markers("memo.md", f"# A\n{conflict}")


def test_a_long_fence_full_of_comments_and_false_ends_is_one_item():
    fence = "# a comment\n```not the end\n" * 500
    items = read_items("memo.md", f"```\n{fence}```\n\n## A\n\n- a\n\n## B\n\n- b\n")
    assert [(item.text, item.context.headings) for item in items] == [
        (fence[:-1], ()),
        ("a", ("A",)),
        ("b", ("B",)),
    ]
