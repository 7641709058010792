from hypothesis import given
from hypothesis import strategies as st

from reconcile_tui.documents.text import visible
from reconcile_tui.tui.pages.words import marked, word_diff
from reconcile_tui.tui.typeset import fit, width_of, wrap

texts = st.lists(
    st.tuples(st.text("ab [/]\n\t\x1b\x9b界é", max_size=30), st.sampled_from(["", "bad"])), max_size=5
)


def plain(text):
    return "".join(words for words, _ in text)


@given(texts, st.integers(0, 40))
def test_a_fitted_row_has_the_width_and_no_control_character(text, width):
    row = fit(text, width)
    assert width_of(row) == width and plain(row).isprintable()


@given(texts, st.integers(4, 40))
def test_wrapping_stays_within_the_width_and_loses_no_word(text, width):
    rows = wrap(text, width)
    assert max(map(width_of, rows)) <= width
    assert "".join("".join(map(plain, rows)).split()) == "".join(visible(plain(text)).split())


def test_marks_are_whole_words_across_a_line_break():
    spans = marked("5 minutes, not 15\nminutes or 5\nMinutes", ["5 minutes"])
    assert [words for words, style in spans if style] == ["5 minutes", "5\nMinutes"]


def test_a_word_diff_reads_without_colour():
    assert plain(word_diff("Deploy from main.", "Deploy only from release.")).strip() == (
        "Deploy {+only+} from [-main.-] {+release.+}"
    )


@given(*[st.lists(st.sampled_from(["a", "the", "long", "word"]), max_size=12)] * 2)
def test_a_word_diff_holds_both_wordings(before, after):
    spans = word_diff(" ".join(before), " ".join(after))
    for words, own in ((before, "removed"), (after, "added")):
        assert " ".join(text for text, style in spans if style in ("", own)).split() == words


def test_a_name_is_not_marked_inside_a_longer_one():
    spans = marked("APP_ENV, not APP_ENV_FILE or MY_APP_ENV, but _APP_ENV_.", ["APP_ENV"])
    assert [(plain(spans[:at]), words) for at, (words, style) in enumerate(spans) if style] == [
        ("", "APP_ENV"),
        ("APP_ENV, not APP_ENV_FILE or MY_APP_ENV, but _", "APP_ENV"),
    ]
