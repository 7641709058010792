import pytest

from reconcile_tui.judges.model.passages import passages, plain
from reconcile_tui.model import Context, Line, Rule

SENTENCE = "Every change to the billing tables needs a migration that can be rolled back within {} minutes."


def rule(text, shape="bullet", **context):
    return Rule("id", "AGENTS.md", 1, 1, text, Context(**context), shape)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Never** run `make clean`, see [the guide](docs/a.md).", "Never run make clean, see the guide."),
        ("Leave `docs/**` and `src/*.py` alone", "Leave docs/** and src/*.py alone"),
        ("❌ Commit to main", "Never: Commit to main"),
        ("❌ Don't commit to main", "Don't commit to main"),
        ("[x] 🚀 Ship   it", "Ship it"),
    ],
)
def test_markup_goes_and_meaning_stays(text, expected):
    assert plain(text) == expected


def test_a_long_rule_is_cut_between_sentences_and_a_line_of_that_length_is_not():
    sentences = [SENTENCE.format(5), SENTENCE.format(9)]
    assert passages(rule(" ".join(sentences))) == sentences
    assert passages(Line("id", "memo.md", 1, 1, " ".join(sentences))) == [" ".join(sentences)]


def test_no_word_of_an_endless_sentence_is_lost():
    words = [f"w{number}" for number in range(300)]
    parts = passages(rule(" ".join(words)))
    assert " ".join(parts).split() == words
    assert max(len(part.split()) for part in parts) <= 48


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (rule("Run the linter", lead_in="Be careful. Before a commit:"), ["Before a commit: Run the linter"]),
        (rule("Four spaces", headings=("Style", "Indentation")), ["Indentation: Four spaces"]),
        (rule(SENTENCE, headings=("Billing",)), [SENTENCE]),
        (rule(SENTENCE, headings=("Never do",)), [f"Never do: {SENTENCE}"]),
        (rule("lint | `ruff`", "row", columns=("Task", "Tool")), ["Task: lint; Tool: ruff"]),
        (
            rule("# Build\nmake \\\n all\n\nmake test  # Test", "fence"),
            ["Build: make all", "Test: make test"],
        ),
        (rule("---"), []),
    ],
)
def test_a_passage_can_be_read_alone(item, expected):
    assert passages(item) == expected
