"""Whether the runbook says all of a line, and if not, what the line adds."""

from functools import partial
from itertools import groupby

from reconcile_tui.judges.rules.evidence import Candidate
from reconcile_tui.judges.rules.fitted import Features
from reconcile_tui.judges.rules.lexicon import JOINTS, Role
from reconcile_tui.judges.rules.phrasing import quoted
from reconcile_tui.judges.rules.rulebook import WORD, Match, Passage, excess, saturated, weight_of
from reconcile_tui.judges.rules.statement import Statement
from reconcile_tui.judges.rules.words import LIGHT, Word
from reconcile_tui.model import Finding

_LEAST_SHARE = 0.22
_MOST_RULES = 4
_VALUE_CLASHES = tuple(
    f"{kind}_fit" for kind in ("amount", "branch", "tool", "opposite", "name", "order", "replaced")
)
_LEAVE_CLASHES = ("waiver_fit", "leave_fit", "extent_fit")


class Cover:
    """The passages that between them say most of a line."""

    def __init__(self, statement: Statement, best: Match, matches: list[Match]) -> None:
        self.statement = statement
        self.best = best
        self.passages: list[Passage] = [best.passage]
        self.said = set(best.passage.around.intersection(statement.weights))
        for phrase in statement.phrases:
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
        return sum([word.term not in self.added for word in words]) / len(words)


def absorbed_candidates(
    statement: Statement, matches: list[Match], clashes: list[Candidate]
) -> list[Candidate]:
    if not matches or statement.label or not statement.whole:
        return []
    least = max(_LEAST_SHARE * statement.total, 0.8 * matches[0].around)
    candidates = []
    for found in matches[:3]:
        if found.around < least:
            continue
        if statement.foreign and found.passage.claim.vocabulary != statement.weights.keys():
            continue  # any word that differs may be a "not"
        cover = Cover(statement, found, matches)
        if sum([word.name or bool(word.amount) for word in cover.added.values()]) > 2:
            continue
        # Words of the rule that the line leaves unused are room for the line's own to be a paraphrase.
        room = {
            w.term for claim in found.passage.near for w in claim.content if not w.among(statement.weights)
        }
        if _goes_beyond(cover, room) or _quotes_a_ban(statement, found.passage):
            continue
        features = _features(cover, room) | _clashing(found.passage, clashes)
        features["rank"] = found.score / matches[0].score
        candidates.append(Candidate("absorbed", found.passage, features, partial(_finding, cover)))
    return candidates


def _goes_beyond(cover: Cover, room: set[str]) -> bool:
    """It says all that the rule says, and then something more. Retiring it would lose that."""
    if room - LIGHT or not (added := cover.added.keys() - LIGHT):
        return False
    words = cover.statement.words
    joined = any(
        a.role in (Role.AND, Role.OR) and added & {w.term for w in words[n : n + 3]}
        for n, a in enumerate(words)
    )
    return len(added) > 2 or joined or any(cover.share(phrase) == 0 for phrase in cover.statement.phrases[1:])


def _quotes_a_ban(statement: Statement, passage: Passage) -> bool:
    """It uses a name that the rule gives only to forbid it, so the shared word is no agreement."""
    names = statement.names.intersection(passage.forbidden)
    return bool(names) and not statement.negative


def _features(cover: Cover, room: set[str]) -> Features:
    statement, best, added = cover.statement, cover.best, cover.added
    rule, words = best.passage.claim, statement.content
    runs = [len(list(run)) for new, run in groupby(words, lambda word: word.term in added) if new]
    shares = [cover.share(phrase) for phrase in statement.phrases if len(phrase) > 1] or [1.0]
    denies = any(claim.denials for claim in statement.claims)
    scrap = len(words) < 3 or (len(statement.words) == 3 == len(words) and not statement.names)
    return {
        "line_share": best.shared / statement.total,
        "rule_share": best.shared / best.passage.total,
        "shared": saturated(best.around),
        "tail_share": cover.share(words[len(words) // 2 :]),
        "least_part": min(map(cover.share, statement.parts)),
        "contrast": max(shares) - min(shares),
        "surplus": max(0, len(added) - len(room)) / len(words),
        "added_run": min(8, max(runs, default=0)) / 4,
        "added_names": min(2, sum([word.name for word in added.values()])),
        "added_amount": float(any(word.amount for word in added.values())),
        "swapped": float(any(claim.swapped(rule) for claim in statement.claims)),
        "same_joints": min(2, len(JOINTS & rule.roles & statement.roles)) / 2,
        "same_ban": float(
            any(not (claim.denied - LIGHT).isdisjoint(rule.denied) for claim in statement.claims)
        ),
        "denies_alone": float(denies and not any(claim.denials for claim in best.passage.near)),
        "affirms_alone": float(bool(rule.denials) and not statement.negative),
        "line_commands": float(any(claim.commands or claim.verb for claim in statement.claims)),
        "long_rule": excess(len(rule.content)),
        "scrap": float(scrap and best.shared < 0.55 * best.passage.total),
        "story": float(statement.story),
        "elsewhere": float(statement.elsewhere),
    }


def _clashing(passage: Passage, clashes: list[Candidate]) -> Features:
    found: Features = {}
    for candidate in clashes:
        if candidate.passage is passage:
            found |= candidate.features
    return found and {
        "value_clash": max(found.get(name, 0.0) for name in _VALUE_CLASHES),
        "leave_clash": max(found.get(name, 0.0) for name in _LEAVE_CLASHES),
        "ban_clash": 0.0 if found.get("ban_echoed") else found.get("ban_fit", 0.0),
        "refusal_clash": 0.0 if found.get("refusal_echoed") else found.get("refusal_fit", 0.0),
    }


def _finding(cover: Cover) -> Finding:
    first, *others = dict.fromkeys(passage.rule for passage in cover.passages)
    return Finding(
        "absorbed",
        cover.statement.line,
        f"{len(others) + 1} rules say this between them." if others else "The rule says the same.",
        rule=first,
        suggested_loser="memo",
        also=tuple(others),
        line_marks=cover.statement.spelled(cover.said),
        rule_marks=cover.best.passage.claim.spelled(cover.said),
    )


def partial_finding(statement: Statement, matches: list[Match]) -> Finding | None:
    """For a fresh line that repeats a rule and adds to it."""
    best = next((m for m in matches[:3] if m.shared >= 1.2 * WORD and 2 * m.shared >= m.passage.total), None)
    if best is None or statement.label or statement.story:
        return None
    if added := tuple(word.text for word in Cover(statement, best, matches).added.values()):
        reason = f"It repeats part of the runbook, and adds {quoted(added)}."
        return Finding("fresh", statement.line, reason, rule=best.passage.rule, line_marks=added)
    return None
