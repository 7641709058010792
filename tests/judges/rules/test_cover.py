from reconcile_tui.judges.rules.cover import Covers
from reconcile_tui.judges.rules.rulebook import Rulebook
from reconcile_tui.judges.rules.statement import Statement
from reconcile_tui.model import Change, Line, Rule

RULE = Rule("r1", "runbook.yaml", 1, 1, "Sign the installer before uploading the archive.")


def features(text, unseen=None):
    book = Rulebook([RULE])
    statement = Statement(Line("l1", "memo.md", 1, 1, text), book)
    matches = book.nearest(statement.weights)
    return Covers(statement, matches, unseen or {}).by(matches[0]).features


def test_news_at_the_end_is_told_from_scattered_other_words():
    news = features("Sign the installer before uploading, with the dongle cable.")
    scattered = features("Sign the desktop installer before bulk uploading.")
    assert news["added"] == scattered["added"] > 0
    assert (news["new_tail"], news["contrast"], news["span"]) == (0.5, 1, 0.6)
    assert (scattered["new_tail"], scattered["contrast"], scattered["span"]) == (0, 0, 1)


def test_only_a_change_to_that_rule_makes_it_newer():
    change = Change("cl-2", RULE.path, "2", "added", RULE.id, None, RULE)
    assert features("Sign the installer.", {(RULE.path, RULE.id): change})["newer_rule"] == 1
    assert features("Sign the installer.", {("CLAUDE.md", RULE.id): change})["newer_rule"] == 0
