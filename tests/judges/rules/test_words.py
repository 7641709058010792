import pytest

from reconcile_tui.judges.rules.lexicon import Role
from reconcile_tui.judges.rules.words import read_words, term_of


def terms(text):
    return {term for word in read_words(text) for term, _ in word.terms}


@pytest.mark.parametrize(
    ("one", "other"),
    [("PRs", "pull request"), ("folder", "directories"), ("by hand", "manually"), ("three", "3")],
)
def test_synonyms_share_a_term(one, other):
    assert terms(one) == terms(other) != set()


def test_code_has_no_grammar():
    assert {word.role for word in read_words("`git commit --no-verify if not`")} == {Role.CONTENT}


def test_a_file_name_is_found_in_its_path_but_not_the_other_way_round():
    (name,), (path,) = read_words("`ship_it.sh`"), read_words("`ops/bin/ship_it.sh`")
    assert name.among(terms(path.text))
    assert not path.among(terms(name.text))


def test_a_link_is_read_as_its_text():
    assert terms("[the wiki](https://example.com/elsewhere)") == {term_of("wiki")}


def test_an_abbreviation_ends_no_sentence():
    assert [word.role for word in read_words("Pin tools, e.g. the linter.")].count(Role.STOP) == 1
