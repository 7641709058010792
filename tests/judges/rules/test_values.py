import pytest

from reconcile_tui.judges.rules.values import OPPOSITE_FAMILIES, amounts, branches, orders
from reconcile_tui.judges.rules.words import read_words, term_of


@pytest.mark.parametrize(
    ("text", "value", "measure", "bound"),
    [
        ("Wait 90s.", (90,), "time", 0),
        ("Wait at most two minutes.", (120,), "time", -1),
        ("Wait an hour.", (3600,), "time", 0),
        ("Needs Ruby 3.10+.", (3, 10), "", 1),
        ("Don't send more than 2 MB.", (2 * 2**20,), "size", -1),
    ],
)
def test_amounts(text, value, measure, bound):
    (amount,) = amounts(read_words(text))
    assert (amount.value, amount.measure, amount.bound) == (value, measure, bound)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ship from main.", ["main"]),
        ("Ship from the canary branch.", ["canary"]),
        ("The main loop is slow.", []),
        ("Work on a new branch.", []),
    ],
)
def test_branches(text, names):
    assert [word.text for word in branches(read_words(text))] == names


@pytest.mark.parametrize(
    "text",
    [
        "Drain before rebooting.",
        "Reboot after draining.",
        "Drain, then reboot.",
        "Before rebooting, drain.",
        "Never reboot before draining.",
        "Drain and reboot afterwards.",
        "drain → reboot",
    ],
)
def test_every_way_to_give_an_order_reads_the_same(text):
    (order,) = orders(read_words(text))
    assert (order.earlier, order.later) == ({"drain"}, {"reboot"})


def test_a_word_may_have_several_opposites():
    families = set(OPPOSITE_FAMILIES[term_of("manual")])
    assert families & set(OPPOSITE_FAMILIES[term_of("automatic")])
    assert families & set(OPPOSITE_FAMILIES[term_of("generated")])
