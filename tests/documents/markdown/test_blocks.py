from hypothesis import example, given, settings
from hypothesis import strategies as st

from reconcile_tui.documents.markdown import blocks
from reconcile_tui.documents.markdown.blocks import leaves, parsed_leaves
from reconcile_tui.documents.text import with_lf

STARTS = [
    "- ",
    "- ",
    "* ",
    "+ ",
    "  ",
    "  ",
    "",
    "",
    "  - ",
    "   ",
    "\t",
    "> ",
    "1. ",
    "  1. ",
    "# ",
    "-\xa0",
]
WORDS = [
    "Use it",
    "é ",
    "`x` y",
    "**Why:** z",
    "",
    "",
    "---",
    "===",
    "<b>",
    "1. a",
    "- a",
    "_ _ _",
    "a\xa0",
    "a\f",
]
RARE = ["```", "~~~", "<!--", "-->", "a | b", "--- | ---"]
ROWS = st.tuples(
    st.sampled_from(STARTS), st.sampled_from(WORDS * 5 + RARE), st.sampled_from(["\n"] * 8 + ["\r\n", "\r"])
)


@settings(max_examples=300)
@given(st.lists(ROWS.map("".join), max_size=10).map("".join), st.booleans())
@example("```\n- in a fence\n- too\n```\n", True)
@example("- a\n- b | c\n--- | ---\n", True)
def test_plain_bullets_are_read_as_the_parser_reads_them(text, ended):
    text = text if ended else text.rstrip("\r\n")
    assert list(leaves(text)) == list(parsed_leaves(with_lf(text)))


def test_a_plain_list_needs_no_parser(monkeypatch):
    monkeypatch.setattr(blocks, "_parser", None)
    found = [(leaf.first, leaf.last, leaf.content) for leaf in leaves("- One,\n  wrapped.\n\n- `Two`")]
    assert found == [(0, 2, "One,\nwrapped."), (3, 4, "`Two`")]
