import pytest

from reconcile_tui.judges.rules.manner import manner_of
from reconcile_tui.judges.rules.words import read_words


@pytest.mark.parametrize(
    ("text", "manners"),
    [
        ("Just upload unsigned installers.", {"makes_light"}),
        ("Upload signed installers.", {"opens_with_order"}),
        ("For previews, never sign installers.", {"opens_with_scope", "has_not"}),
        ("`signtool` takes ages, and it hangs.", {"opens_with_name", "measured", "goes_on", "refers_back"}),
        ("Signing runs `just --quick`.", set()),
        ("", set()),
    ],
)
def test_manner(text, manners):
    assert manner_of(read_words(text)).keys() == manners
