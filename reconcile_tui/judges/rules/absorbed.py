"""Whether the runbook says all of a line, and if not, what the line adds."""

from functools import partial
from itertools import pairwise

from reconcile_tui.judges.rules.evidence import Candidate
from reconcile_tui.judges.rules.lexicon import Role
from reconcile_tui.judges.rules.phrasing import quoted
from reconcile_tui.judges.rules.rulebook import WORD, Match, Passage, excess, weight_of
from reconcile_tui.judges.rules.statement import Statement
from reconcile_tui.judges.rules.words import Word
from reconcile_tui.model import Finding

_LEAST_SHARE = 0.2
_MOST_RULES = 4
_MAJOR_ENDS = frozenset({Role.BREAK, Role.STOP})
_PART_ENDS = _MAJOR_ENDS | {Role.BECAUSE, Role.COMMA, Role.OPEN, Role.CLOSE, Role.AND}


class Cover:
    """The passages that between them say most of a line."""

    def __init__(self, statement: Statement, matches: list[Match]) -> None:
        self.statement = statement
        self.best = max(matches[:3], key=lambda found: found.around + found.score)
        self.passages: list[Passage] = [self.best.passage]
        self.said = set(statement.weights.keys() & self.best.passage.around)
        self.parts = _parts(statement.words, _PART_ENDS)
        for part in self.parts:
            if len(self.passages) < _MOST_RULES:
                self._take_over({word.term for word in part}, matches)
        self.share = weight_of(statement.weights, self.said) / statement.total

    def _take_over(self, terms: set[str], matches: list[Match]) -> None:
        """Another rule counts only where it says nearly all of a part: scattered words say nothing."""
        if terms <= self.said or len(terms) < 2:
            return
        weights = self.statement.weights
        needed = max(0.7 * weight_of(weights, terms), weight_of(weights, terms & self.said) + 1)
        for found in matches:
            if weight_of(weights, terms & found.passage.claim.terms.keys()) >= needed:
                self.passages.append(found.passage)
                self.said |= weights.keys() & found.passage.claim.terms.keys()
                return

    def says(self, word: Word) -> bool:
        return word.among(self.said)

    def additions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(word.text for part in self.parts for word in part if not self.says(word)))


def _parts(words: list[Word], ends: frozenset[Role], shortest: int = 1) -> list[list[Word]]:
    parts: list[list[Word]] = [[]]
    for before, word in pairwise([words[0], *words]):
        joins = before.role is Role.COMMA and word.role in (Role.AND, Role.BECAUSE)
        if word.terms:
            parts[-1].append(word)
        elif (word.role in ends or joins) and len(parts[-1]) >= shortest:
            parts.append([])
    return [part for part in parts if len(part) >= shortest] or parts[:1]


def cover_of(statement: Statement, matches: list[Match]) -> Cover | None:
    if matches and not statement.label and matches[0].around >= _LEAST_SHARE * statement.total:
        return Cover(statement, matches)
    return None


def absorbed_candidate(cover: Cover, clash: float, known: frozenset[str]) -> Candidate:
    """`clash`: how strongly it clashes with the passages that cover it. `known`: the runbook's terms."""
    statement, best = cover.statement, cover.best
    weights, total = statement.weights, statement.total
    words = [word for part in cover.parts for word in part]
    added = {word.term: word for word in words if not cover.says(word)}
    new_parts = [
        sum(weights[word.term] for word in part) for part in cover.parts if not any(map(cover.says, part))
    ]
    run = longest = 0
    for word in words:
        run = 0 if cover.says(word) else run + 1
        longest = max(longest, run)
    tail = words[len(words) // 2 :]
    denies = any(claim.denials for claim in statement.claims)
    shares = [sum(map(cover.says, part)) / len(part) for part in cover.parts if len(part) > 1] or [1.0]
    # Words of the rule that the line leaves unused are room for the line's own to be a paraphrase.
    room = {w.term for claim in best.passage.near for w in claim.content if not w.among(weights)}
    rule = best.passage.claim
    features = {
        "surplus": min(6, max(0, len(added) - len(room))) / 3,
        "surplus_share": max(0, len(added) - len(room)) / len(words),
        "contrast": max(shares) - min(shares),
        "least_part": min(sum(map(cover.says, p)) / len(p) for p in _parts(statement.words, _MAJOR_ENDS, 2)),
        "word_share": 1 - len(added) / len(words),
        "pairs": min(3, len(statement.pairs & rule.pairs)) / 3,
        "fragment": float(len(words) < 5 and bool(added) and not rule.commands),
        "example": float(best.passage.rule.shape == "fence" and not statement.names),
        "long_rule": excess(len(rule.content)),
        "rule_commands": float(rule.commands),
        "swapped": 3 / max(3, len(words), len(rule.content)) * any(c.swapped(rule) for c in statement.claims),
        "affirms_alone": float(bool(rule.denials) and not statement.negative),
        "permits": float(any(claim.permits for claim in statement.claims) and not rule.permits),
        "cites_a_rule": float(statement.cites_a_rule),
        "words_said": min(8, len(words) - len(added)) / 4,
        "share": cover.share,
        "whole": float(not added),
        "claim_share": best.shared / total,
        "rule_share": best.shared / best.passage.total,
        "shared": best.around / (best.around + 2 * WORD),
        "tail_share": sum(map(cover.says, tail)) / len(tail),
        "unknown_share": 1 - weight_of(weights, known) / total,
        "added": min(8.0, weight_of(weights, added) / WORD) / 4,
        "added_names": min(2, sum(word.name for word in added.values())),
        "added_amount": float(any(word.amount for word in added.values())),
        "added_part": min(3.0, max(new_parts, default=0) / WORD) / 3,
        "added_run": min(8, longest) / 4,
        "also": float(any(word.role is Role.ALSO for word in statement.words)),
        "denies_alone": float(denies and not any(c.denials for c in best.passage.claims)),
        "both_deny": float(denies and bool(best.passage.claim.denials)),
        "scrap": float(len(words) < 3 and best.shared < 0.5 * best.passage.total),
        "clash": clash,
        "story": float(statement.story),
        "elsewhere": float(statement.elsewhere),
    }
    return Candidate("absorbed", best.passage, features, partial(_finding, cover))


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


def partial_finding(cover: Cover) -> Finding | None:
    """For a fresh line that repeats a rule and adds to it."""
    best = cover.best
    repeats = best.shared >= 1.2 * WORD and 2 * best.shared >= best.passage.total
    if not repeats or cover.statement.story or not (added := cover.additions()):
        return None
    reason = f"It repeats part of the runbook, and adds {quoted(added)}."
    return Finding("fresh", cover.statement.line, reason, rule=best.passage.rule, line_marks=added)
