"""Rules, cut into passages of one claim each, and the search for those nearest to a line."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from reconcile_tui.judges.rules.claims import Claim, asks, context_terms, needs_approval, read_claims
from reconcile_tui.judges.rules.lexicon import Role
from reconcile_tui.judges.rules.values import RIVAL_FAMILIES
from reconcile_tui.judges.rules.words import NAME
from reconcile_tui.model import Rule

# Whole numbers, so that a sum is the same in any order and on any machine. A rare word weighs 100.
Weighted = dict[str, int]
WORD = 100

_RARITY = (10, 10, 9, 8, 7, 7, 6, 6, 6, 5, 5, 5, 5, 5, 5, 4)  # by how many rules hold a term
_USUAL_SIZE = 120  # in a longer runbook, counts are scaled down to this many rules
_SEARCH_BUDGET = 300  # postings read for one line, rarest terms first; it keeps the time linear
_SHORTLIST = 10
_USUAL_WORDS = 14


def excess(words: int) -> float:
    """From 0 for a sentence of usual length towards 1 for a very long text, where words meet by chance."""
    return max(0, words - _USUAL_WORDS) / (words + _USUAL_WORDS)


def weight_of(weights: Mapping[str, int], terms: Iterable[str]) -> int:
    return sum(map(weights.__getitem__, weights.keys() & terms))


class Passage:
    """One claim of a rule, with the terms that stand around it."""

    def __init__(self, rule: Rule, claim: Claim, claims: list[Claim], book: "Rulebook") -> None:
        self.rule = rule
        self.claim = claim
        self.claims = claims  # all of the rule's
        self._book = book

    @cached_property
    def weights(self) -> Weighted:
        return self._book.weigh(self.claim.terms)

    @cached_property
    def total(self) -> int:
        return sum(self.weights.values())

    @cached_property
    def around(self) -> frozenset[str]:
        """Its own terms, those of the claims next to it, and those of its heading and lead-in."""
        return context_terms(self.rule.context).union(*(claim.terms for claim in self.near))

    @cached_property
    def near(self) -> list[Claim]:
        place = self.claims.index(self.claim)
        reach = 1 if self.rule.shape == "fence" else 3
        return self.claims[max(0, place - reach) : place + reach + 1]

    @cached_property
    def affirmed(self) -> frozenset[str]:
        """What the rule affirms here or next to here, and nowhere denies."""
        return frozenset().union(*(claim.affirmed for claim in self.near)) - self.claim.denied

    @cached_property
    def needs_approval(self) -> bool:
        wanted = any(asks(word) and word.term not in self.claim.denied for word in self.claim.content)
        return wanted or needs_approval(self.rule.context)


class Match(NamedTuple):
    passage: Passage
    shared: int  # the weight of the line's terms that the claim holds
    around: int  # and that it or its surroundings hold
    score: float


def match(weights: Weighted, passage: Passage) -> Match:
    shared, around = weight_of(weights, passage.claim.terms), weight_of(weights, passage.around)
    return Match(
        passage, shared, around, (shared + around) / 2 * (0.6 + 0.4 * shared / (passage.total + WORD))
    )


def ranked(
    weights: Weighted, passages: Sequence[Passage], scores: Mapping[int, int], limit: int
) -> list[Match]:
    """The best of the passages with the highest rough `scores`. Ties go to the earlier."""
    places = sorted(sorted(scores), key=scores.__getitem__, reverse=True)[:limit]
    return sorted([match(weights, passages[place]) for place in places], key=lambda found: -found.score)


class Rulebook:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = {(rule.path, rule.id): rule for rule in rules}
        self.passages: list[Passage] = []
        self._postings: defaultdict[str, list[int]] = defaultdict(list)
        counts: Counter[str] = Counter()
        for rule in rules:
            passages = self.cut(rule)
            counts.update({term for passage in passages for term in passage.claim.terms})
            for passage in passages:
                for term in passage.claim.terms:
                    self._postings[term].append(len(self.passages))
                self.passages.append(passage)
        size = max(len(rules), _USUAL_SIZE)
        self._rarity = {
            term: _RARITY[min(count * _USUAL_SIZE // size, len(_RARITY) - 1)]
            for term, count in counts.items()
        }
        self.terms = frozenset(counts)

    def cut(self, rule: Rule) -> list[Passage]:
        claims = read_claims(rule)
        return [Passage(rule, claim, claims, self) for claim in claims]

    def weigh(self, saliences: Mapping[str, int]) -> Weighted:
        rarity = self._rarity.get
        return {term: salience * rarity(term, _RARITY[0]) for term, salience in saliences.items()}

    def nearest(self, weights: Weighted, limit: int = _SHORTLIST) -> list[Match]:
        postings = self._postings
        scores: dict[int, int] = {}
        so_far, budget = scores.get, _SEARCH_BUDGET
        for size, term in sorted([(len(postings[term]), term) for term in weights.keys() & self.terms]):
            if size > budget and scores:
                break
            weight = weights[term]
            for place in postings[term][:budget]:
                scores[place] = so_far(place, 0) + weight
            budget -= size
        return ranked(weights, self.passages, scores, limit)

    @cached_property
    def retired(self) -> dict[str, Passage]:
        """The identifiers that a rule says are gone, and that no rule still speaks for."""
        found = {
            word.term: passage
            for passage in self.passages
            if Role.GONE in passage.claim.roles
            for clause in passage.claim.denials
            if clause.gone and all(word.name for word in clause.words[-1:])
            for word in clause.words
            if word.term[0] == NAME
        }
        return {
            name: passage
            for name, passage in found.items()
            if not any(name in other.claim.affirmed for other in self.holding(name))
        }

    def has_pair(self, pair: tuple[str, str]) -> bool:
        """Whether some rule has these terms one after the other."""
        return pair in self._pairs

    @cached_property
    def _pairs(self) -> frozenset[tuple[str, str]]:
        return frozenset().union(*(passage.claim.pairs for passage in self.passages))

    def holding(self, term: str) -> list[Passage]:
        return [self.passages[place] for place in self._postings.get(term, ())[:_SEARCH_BUDGET]]

    @cached_property
    def tools(self) -> dict[str, list[Passage]]:
        """For each tool with rivals, the passages that speak for it."""
        found = {
            tool: [p for p in self.holding(tool) if tool in p.claim.names and tool not in p.claim.denied]
            for tool in sorted(RIVAL_FAMILIES.keys() & self.terms)
        }
        return {tool: passages for tool, passages in found.items() if passages}
