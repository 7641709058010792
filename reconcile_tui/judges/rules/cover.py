"""How much of a line a passage says, where in the line the rest is, and what the passage has beside."""

from collections.abc import Mapping

from reconcile_tui.judges.rules.fitted import Features
from reconcile_tui.judges.rules.lazy import lazy
from reconcile_tui.judges.rules.rulebook import Match, Passage, saturated, weight_of
from reconcile_tui.judges.rules.statement import Statement
from reconcile_tui.judges.rules.words import LIGHT, Word
from reconcile_tui.model import Change

_MOST_RULES = 4


class Covers:
    """The covers of one line, each worked out once."""

    def __init__(
        self, statement: Statement, matches: list[Match], unseen: Mapping[tuple[str, str], Change]
    ) -> None:
        self.statement = statement
        self.matches = matches
        self.unseen = unseen  # the rules that changed after the line's stamp
        self._covers: dict[Passage, Cover] = {}

    def by(self, found: Match) -> "Cover":
        if found.passage not in self._covers:
            rule = found.passage.rule
            newer = (rule.path, rule.id) in self.unseen
            self._covers[found.passage] = Cover(self.statement, found, self.matches, newer=newer)
        return self._covers[found.passage]


class Cover:
    """The passages that between them say most of a line."""

    def __init__(
        self, statement: Statement, best: Match, matches: list[Match], *, newer: bool = False
    ) -> None:
        self.statement = statement
        self.best = best
        self._matches = matches
        self._newer = newer
        self.passages: list[Passage] = [best.passage]
        self.said = set(best.passage.around.intersection(statement.weights))
        for phrase in statement.phrases if best.around < statement.total else ():
            if len(phrase) > 1 and len(self.passages) < _MOST_RULES:
                self._take_over({word.term for word in phrase}, matches)
        self.added = {word.term: word for word in statement.content if not word.among(self.said)}

    def _take_over(self, terms: set[str], matches: list[Match]) -> None:
        """Another rule counts only where it says nearly all of a phrase: scattered words say nothing."""
        weights = self.statement.weights
        whole, said = weight_of(weights, terms), weight_of(weights, terms & self.said)
        needed = max(0.7 * whole, said + 1)
        for found in matches if said < whole else ():
            if (
                found.shared >= needed
                and weight_of(weights, terms & found.passage.claim.vocabulary) >= needed
            ):
                self.passages.append(found.passage)
                self.said |= found.passage.claim.vocabulary.intersection(weights)
                return

    def share(self, words: list[Word]) -> float:
        added = self.added
        return len([word for word in words if word.term not in added]) / len(words)

    @lazy
    def room(self) -> set[str]:
        """Words of the rule that the line leaves unused are room for the line's own to be a paraphrase."""
        weights = self.statement.weights
        return {w.term for claim in self.best.passage.near for w in claim.content if not w.among(weights)}

    @lazy
    def features(self) -> Features:
        """Those that bear on both verdicts against a current rule."""
        return self._extent() | self._rest() | self._stance() | self.statement.manner

    def _extent(self) -> Features:
        statement, best = self.statement, self.best
        weights, rule = statement.weights, best.passage.claim
        rival = next((m.score for m in self._matches if m.passage.rule is not best.passage.rule), 0.0)
        opening = {term for phrase in statement.phrases[:-1][:1] for w in phrase for term, _ in w.terms}
        return {
            "said_here": 2 * best.around / statement.total,
            "margin": 2 * (best.score - rival) / (best.score + rival or 1),
            "unused_names": min(2, len(rule.names.keys() - weights.keys())) / 2,
            "opens_with_the_rule": 2 * weight_of(best.passage.weights, opening) / best.passage.total,
            "newer_rule": float(self._newer),
        }

    def _rest(self) -> Features:
        """A paraphrase or another value is scattered through the line. A new fact comes at its end."""
        statement, added = self.statement, self.added
        words = statement.content
        met = [place for place, word in enumerate(words) if word.term not in added] or [0]
        shares = [self.share(phrase) for phrase in statement.phrases if len(phrase) > 1] or [1.0]
        return {
            "span": (met[-1] - met[0] + 1) / len(words),
            "new_tail": min(8, len(words) - 1 - met[-1]) / 4,
            "contrast": max(shares) - min(shares),
            "added": min(10, len(added.keys() - LIGHT)) / 5,
            "added_names": min(2, sum([word.name for word in added.values()])),
            "added_amount": float(any(word.amount for word in added.values())),
            "unknown": min(6, len(statement.unknown)) / 3,
            "unknown_names": min(2, len(statement.unknown & statement.names)),
            "parts": min(3, len(statement.parts)) - 1,
            "phrases": (min(4, len(statement.phrases)) - 1) / 2,
        }

    def _stance(self) -> Features:
        statement, passage = self.statement, self.best.passage
        affirmed = statement.affirmed
        opposed = (affirmed & passage.denied) - passage.affirmed
        return {
            "both_affirm": 2 * saturated(weight_of(statement.weights, affirmed & passage.affirmed)),
            "affirms_denied": 2 * saturated(weight_of(statement.weights, opposed)),
        }
