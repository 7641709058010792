import pytest

from reconcile_tui.judges.rules.clauses import read_clauses
from reconcile_tui.judges.rules.words import read_words


def said(text, wanted):
    return " ".join(
        word.text for clause in read_clauses(read_words(text)) if wanted(clause) for word in clause.words
    )


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("Never rebase shared branches.", "rebase shared branches"),
        ("Use queues, not threads.", "threads"),
        ("Prefer queues over threads.", "threads"),
        ("Use queues instead of threads.", "threads"),
        ("Don't print, sleep or exit; raise.", "print sleep exit"),
        ("Threads are not allowed.", "Threads"),
        ("Threads are forbidden.", "Threads"),
        ("Keep passwords out of tickets.", "passwords tickets"),
        ("Upgrade everything except the driver.", "driver"),
        ("The cache is shared, so never flush it.", "flush"),
        ("Never skip the backup.", ""),
        ("Never merge without a review.", "merge"),
        ("Snapshots are removed after a week.", ""),
    ],
)
def test_what_a_sentence_denies(text, denied):
    assert said(text, lambda clause: clause.denied) == denied


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("If the queue stalls, restart it.", "queue stalls"),
        ("Queue stalls? Restart it.", "Queue stalls"),
        ("In staging, restart freely.", "staging"),
        ("Restart the queue.", ""),
    ],
)
def test_conditions(text, condition):
    assert said(text, lambda clause: clause.part == "condition") == condition


def test_an_order_is_firm_and_a_description_is_not():
    assert said("Do not retry.", lambda clause: clause.firm) == "retry"
    assert said("The client does not retry.", lambda clause: clause.firm) == ""
