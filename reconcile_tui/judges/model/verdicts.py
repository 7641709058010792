"""Which leads the NLI model reads, and what follows from its answers."""

import json
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from reconcile_tui.documents.text import shorten
from reconcile_tui.judges.model.leads import Brief, Lead
from reconcile_tui.judges.model.reader import Vectors
from reconcile_tui.judges.rules.evidence import Candidate
from reconcile_tui.judges.rules.fitted import Features, Weights, probability
from reconcile_tui.judges.rules.judge import WORTH_A_LOOK, Scored
from reconcile_tui.judges.rules.rulebook import Passage, Rulebook, match
from reconcile_tui.judges.rules.words import read_words
from reconcile_tui.model import Finding, Kind

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # written by benchmarks/fit_model.py

# A pair takes a fifth of a second, so these two decide how long the judge takes.
_WORTH_READING = 0.05
_MOST_PAIRS = 2  # of one line
_MOST_MARKS = 4
_QUOTE_WIDTH = 110


@cache
def fitted_weights(search: str) -> Weights:
    """For the search "by meaning" or "by words"."""
    weights: Weights = json.loads(WEIGHTS_FILE.read_text("utf-8"))[search]
    return weights


def kinds_of(brief: Brief) -> tuple[Kind, ...]:
    """That a rule entails one part of a long line does not show that it says all of it."""
    return ("contradicting", "absorbed") if brief.whole else ("contradicting",)


def worth_reading(brief: Brief, weights: Weights) -> list[Lead]:
    if brief.evidence.statement.foreign:
        return []
    promise = [
        max(probability(weights[f"maybe {kind}"], lead.features) for kind in kinds_of(brief))
        for lead in brief.leads
    ]
    places = sorted(range(len(promise)), key=lambda place: -promise[place])[:_MOST_PAIRS]
    return [brief.leads[place] for place in places if promise[place] >= _WORTH_READING]


def with_answer(lead: Lead, logits: Vectors) -> Features:
    shares = np.exp(logits.astype(float) - logits.max())
    entails, _, contradicts = (shares / shares.sum()).clip(1e-4, 1 - 1e-4).tolist()
    return {
        **lead.features,
        "entails": entails,
        "entails_odds": float(np.log(entails / (1 - entails))) / 3,
        "contradicts": contradicts,
        "contradicts_odds": float(np.log(contradicts / (1 - contradicts))) / 3,
    }


def weigh(
    brief: Brief,
    read: Sequence[Lead],
    answers: Mapping[tuple[str, str], Vectors],
    weights: Weights,
    book: Rulebook,
) -> list[Scored]:
    """Candidates with our confidence. What the models cannot read keeps that of the rules judge."""
    statement = brief.evidence.statement
    if statement.foreign:
        return list(brief.opinions)
    result = [(probability(weights["stale"], found.features), found) for found in brief.stale]
    if not brief.whole:
        result += [(p, found) for p, found in brief.opinions if found.kind == "absorbed"]
    for lead in read:
        features = with_answer(lead, answers[lead.pair])
        claims = book.cut(lead.passage.rule)
        if claim := max(claims, key=lambda each: match(statement.weights, each).score, default=None):
            for kind in kinds_of(brief):
                candidate = Candidate(kind, claim, features, partial(_finding, kind, brief, lead, claim))
                result.append((probability(weights[kind], features), candidate))
    return result


def _finding(kind: Kind, brief: Brief, lead: Lead, claim: Passage) -> Finding:
    """In the rules judge's words if it saw the same, since it can say what differs."""
    rule, statement = lead.passage.rule, brief.evidence.statement
    agreeing = [
        (p, found) for p, found in brief.opinions if found.kind == kind and found.passage.rule is rule
    ]
    confidence, best = max(agreeing, key=lambda opinion: opinion[0], default=(0.0, None))
    if best and confidence >= WORTH_A_LOOK:
        return best.finding()
    said, ruled = _terms(lead.said) & statement.weights.keys(), set(claim.claim.terms)
    line_marks, rule_marks = statement.spelled(said & ruled), claim.claim.spelled(said & ruled)
    quote = shorten(lead.passage.text, _QUOTE_WIDTH).rstrip(".:;")
    if kind == "absorbed":
        reason = f"The rule says the same in other words: “{quote}”."
        return Finding(
            kind, statement.line, reason, 1.0, rule, "memo", line_marks=line_marks, rule_marks=rule_marks
        )
    apart = statement.spelled(said - ruled), claim.claim.spelled(ruled - said)
    if all(0 < len(words) <= _MOST_MARKS for words in apart):  # else the shared subject says more
        line_marks, rule_marks = apart
    reason = f"It cannot hold together with “{quote}”."
    return Finding(kind, statement.line, reason, rule=rule, line_marks=line_marks, rule_marks=rule_marks)


def _terms(text: str) -> set[str]:
    return {term for word in read_words(text) for term, _ in word.terms}
