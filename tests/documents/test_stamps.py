import pytest
from hypothesis import given
from hypothesis import strategies as st

from reconcile_tui.documents.stamps import format_stamp, split_wording
from reconcile_tui.model import Stamp


@pytest.mark.parametrize(
    ("raw", "stamp"),
    [
        ("Tag it. [rb 1.2.0]", Stamp("1.2.0")),
        ("Tag it. [rb 1.2.0 cl-7 #a #b]", Stamp("1.2.0", "cl-7", ("a", "b"))),
        ("Tag it. [rb docs/AGENTS.md:~@0a1b2c3d]", Stamp("@0a1b2c3d", None, (), "docs/AGENTS.md", True)),
        ("[rb 1.10] Tag it.", Stamp("1.10")),
        ("Tag it. <!-- [rb 3 #a] -->", Stamp("3", None, ("a",))),
        ("Tag it. <!--rb 3-->", Stamp("3")),
        ("Tag it.[ RB   v2   cl-1  ]", Stamp("v2", "cl-1")),
        ("Tag it. [rb]", None),
        ("Tag it. [rb 1.2 cl-1 extra words]", None),
        ("Tag it. [rb 1.2", None),
    ],
)
def test_a_stamp_is_read_apart_from_the_wording(raw, stamp):
    wording = split_wording(raw)
    assert wording.text.strip() == "Tag it."
    assert [written.stamp for written in wording.stamps] == [stamp]


@pytest.mark.parametrize(
    "raw",
    [
        "Write `[rb 1.0]`",
        "A [rb 1.0] in the middle.",
        "See [rb docs](a.md)",
        "Use [rbenv]",
        "Index it as ring[rb]",
    ],
)
def test_what_only_looks_like_a_stamp_is_wording(raw):
    assert split_wording(raw) == (raw, (), ())


fields = st.text(st.sampled_from("ab1.-_/ é#:|[]%`<>,"), min_size=1, max_size=8)


@given(
    st.builds(
        Stamp,
        fields,
        st.none() | fields,
        st.lists(fields, max_size=2).map(tuple),
        st.none() | fields,
        st.booleans(),
    ),
    st.booleans(),
)
def test_a_written_stamp_reads_back(stamp, hidden):
    assert split_wording(f"Text. {format_stamp(stamp, hidden=hidden)}").stamps[0].stamp == stamp
