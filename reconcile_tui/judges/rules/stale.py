"""Whether a line leans on wording that the runbook has since dropped or changed."""

from functools import partial

from reconcile_tui.judges.rules.evidence import Candidate
from reconcile_tui.judges.rules.lexicon import Role
from reconcile_tui.judges.rules.past import OldPassage, cause_of
from reconcile_tui.judges.rules.phrasing import quoted
from reconcile_tui.judges.rules.rulebook import WORD, Match, Rulebook, excess, weight_of
from reconcile_tui.judges.rules.statement import Statement
from reconcile_tui.judges.rules.words import NAME
from reconcile_tui.model import Finding


def stale_candidates(
    statement: Statement, old_matches: list[Match], matches: list[Match], book: Rulebook
) -> list[Candidate]:
    weights, total = statement.weights, statement.total
    today = matches[0].score if matches else 0.0
    candidates = []
    for found in old_matches[:3]:
        old = found.passage
        assert isinstance(old, OldPassage)
        if found.around < WORD * 0.8 or found.score < today / 2 or not (old.lost or old.reversed):
            continue
        shared = weights.keys() & old.weights.keys()
        lost = shared if old.reversed else shared & old.lost
        gone = lost - book.terms
        pairs = statement.pairs & old.claim.pairs
        words = {word.term for word in statement.words if word.terms and word.among(old.around)}
        features = {
            "words": min(6, len(words)) / 3,
            "long_line": excess(statement.length),
            "long_rule": excess(len(old.claim.content)),
            "rule_commands": float(old.claim.commands),
            "one_word": float(len(words) == 1),
            "gone_pairs": min(2, sum(not book.has_pair(pair) for pair in pairs)) / 2,
            "listing": float(old.claim.roles.count(Role.COMMA) * 3 > len(old.claim.content) > 3),
            "cites_a_rule": float(statement.cites_a_rule),
            "identifier": float(any(term[0] == NAME for term in lost)),
            "opening": float(any(word.among(lost) for word in statement.claims[0].content[:3])),
            "shared": _some(found.shared),
            "around": _some(found.around - found.shared),
            "line_share": found.around / total,
            "rule_share": found.shared / old.total,
            "lost": _some(weight_of(weights, lost)),
            "lost_share": weight_of(weights, lost) / (found.shared or 1),
            "gone": _some(weight_of(weights, gone)),
            "gone_around": _some(weight_of(weights, old.around - book.terms)),
            "gone_name": float(bool(gone & statement.names & old.claim.names.keys())),
            "lost_pairs": min(2, sum(not lost.isdisjoint(pair) for pair in pairs)) / 2,
            "rule_lost": 1.0 if old.reversed else weight_of(old.weights, old.lost) / old.total,
            "lead": (found.score - today) / (found.score + today),
            "story": float(statement.story),
            "elsewhere": float(statement.elsewhere),
        }
        candidates.append(Candidate("stale", old, features, partial(_finding, statement, old, lost or words)))
    return candidates


def _some(weight: int) -> float:
    """From 0 towards 1, and a half at two rare words."""
    return weight / (weight + 2 * WORD)


def _finding(statement: Statement, old: OldPassage, terms: set[str]) -> Finding:
    marks = statement.spelled(terms)
    if old.today:
        reason = f"It leans on {quoted(marks)} in a rule that has changed since."
    else:
        reason = f"It leans on {quoted(marks)} in a rule that has since been removed."
    return Finding(
        "stale",
        statement.line,
        reason,
        rule=old.today or old.rule,
        suggested_loser="memo",
        change=old.change,
        line_marks=marks,
        rule_marks=old.claim.spelled(terms),
        cause=cause_of(old.change),
    )
