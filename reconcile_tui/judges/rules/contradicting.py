"""Whether a line clashes with a current rule on the same subject and in the same scope."""

from functools import partial

from reconcile_tui.judges.rules import mismatches, polarity
from reconcile_tui.judges.rules.claims import Claim
from reconcile_tui.judges.rules.clashes import Clash, Pair
from reconcile_tui.judges.rules.evidence import Candidate
from reconcile_tui.judges.rules.fitted import Features
from reconcile_tui.judges.rules.past import OldPassage
from reconcile_tui.judges.rules.phrasing import quoted
from reconcile_tui.judges.rules.rulebook import WORD, Match, Passage, Rulebook, excess, match, weight_of
from reconcile_tui.judges.rules.statement import Statement
from reconcile_tui.judges.rules.values import RIVAL_FAMILIES
from reconcile_tui.model import Finding

_MOST_PASSAGES = 5
_READERS = (
    *(mismatches.amounts, mismatches.branches, mismatches.rivals),
    *(polarity.bans, polarity.refusals, polarity.liberties, polarity.orders),
    *(mismatches.opposites, mismatches.names),
)
_REASONS = {
    "amount": "The line says {said}; the rule says {ruled}.",
    "branch": "The rule names another branch: {ruled}, not {said}.",
    "tool": "The rule names another {what}: {ruled}, not {said}.",
    "name": "The rule names another {what}: {ruled}, not {said}.",
    "opposite": "The line says {said}; the rule says {ruled}.",
    "replaced": "The line says {said}, as the rule once did; the rule now says {ruled}.",
    "ban": "The line affirms {said}, which the rule rules out.",
    "refusal": "The line rules out {said}, which the rule affirms.",
    "waiver": "The line waives {said}, which the rule asks for.",
    "leave": "The line goes ahead where the rule asks for approval.",
    "extent": "The line says {said}; the rule says {ruled}.",
    "order": "The line and the rule give opposite orders of the same steps.",
}


def contradicting_candidates(
    statement: Statement, matches: list[Match], old_matches: list[Match], book: Rulebook
) -> list[Candidate]:
    best = matches[0].score if matches else 0.0
    near = {id(found.passage): found for found in matches[:_MOST_PASSAGES] if found.score >= 0.45 * best}
    forebears: dict[int, OldPassage] = {}
    dropped: set[str] = set()
    for found in old_matches[:2]:
        old = found.passage
        if isinstance(old, OldPassage) and found.score >= 0.7 * best and old.lost:
            dropped |= old.lost
            if old.heir:
                forebears.setdefault(id(old.heir), old)
                near.setdefault(id(old.heir), match(statement.weights, old.heir))
    for found in _rival_passages(statement, book):
        near.setdefault(id(found.passage), found)
    claims = [claim for claim in statement.claims if not statement.recounts(claim)] if near else []
    candidates = []
    for key, found in near.items():
        for claim in _facing(claims, found.passage):
            pair = Pair(statement, claim, found.passage, book)
            if clashes := _clashes(pair, forebears.get(key)):
                features = _features(pair, clashes)
                features["rank"] = found.score / best if best > found.score else 1.0
                features["backed"] = _backing(pair, matches)
                features["was_so"] = float(
                    any(clash.apart & dropped & claim.terms.keys() for clash in clashes)
                )
                finding = partial(_finding, pair, clashes[0])
                candidates.append(Candidate("contradicting", found.passage, features, finding))
    return candidates


def _clashes(pair: Pair, forebear: OldPassage | None) -> list[Clash]:
    """The strongest of each kind, strongest first."""
    readers = (mismatches.amounts,) if pair.statement.foreign else _READERS
    found = [clash for reader in readers for clash in reader(pair)]
    if forebear and not pair.statement.foreign:
        found += mismatches.replacements(pair, forebear)
    strongest: dict[str, Clash] = {}
    for clash in sorted(found, key=lambda clash: -clash.strength):
        strongest.setdefault(clash.kind, clash)
    return list(strongest.values())


def _facing(claims: list[Claim], passage: Passage) -> list[Claim]:
    if len(claims) <= 2:
        return claims
    return sorted(claims, key=lambda claim: -weight_of(passage.weights, claim.terms))[:2]


def _rival_passages(statement: Statement, book: Rulebook) -> list[Match]:
    """ "Use npm" and "Use pnpm" share no term, so the search for near passages cannot pair them."""
    found = []
    for tool in sorted(RIVAL_FAMILIES.keys() & statement.weights.keys()):
        families = set(RIVAL_FAMILIES[tool])
        rivals = [
            passages
            for rival, passages in book.tools.items()
            if families & set(RIVAL_FAMILIES[rival]) and len(passages) > 3 * len(book.tools.get(tool, ()))
        ]
        matches = [match(statement.weights, passage) for passages in rivals for passage in passages[:12]]
        found += sorted(matches, key=lambda near: -near.score)[:2]
    return found


def _features(pair: Pair, clashes: list[Clash]) -> Features:
    statement, claim, passage, _ = pair
    rule, apart = passage.claim, clashes[0].apart
    own = {term: statement.weights[term] for term in claim.terms if term not in apart}
    ruled = {term: weight for term, weight in passage.weights.items() if term not in apart}
    shared = weight_of(own, passage.around)
    slack = WORD // 4 if apart else 0  # with nothing else said on either side, the subject is the same
    line_share = (shared + slack) / (sum(own.values()) + slack)
    rule_share = (weight_of(ruled, statement.around) + slack) / (sum(ruled.values()) + slack)
    opening = [word for word in claim.content if word.term not in apart][:3]
    brevity = 3 / max(3, len(claim.content), len(rule.content))
    features = {
        "line_share": line_share,
        "rule_share": rule_share,
        "shared": shared / (shared + 2 * WORD),
        "opening": sum(word.among(passage.around) for word in opening) / len(opening) if opening else 1.0,
        "other_subject": brevity * claim.swapped(rule, apart),
        "own_scope": _unmet(claim.scope, own, passage.around),
        "rule_scope": _unmet(rule.scope, ruled, statement.around),
        "permits": float(claim.permits),
        "long_line": excess(statement.length),
        "long_rule": excess(len(rule.content)),
        "rule_commands": float(rule.commands),
        "example": float(passage.rule.shape in ("fence", "row")),
        "agrees": float(any(claim.denied & other.denied - rule.affirmed for other in passage.near)),
        "cites_a_rule": float(statement.cites_a_rule),
        "elsewhere": float(statement.elsewhere),
        "story": float(statement.story),
        "repeats": float(
            weight_of(passage.weights, claim.terms) >= 0.85 * passage.total and line_share < 0.7
        ),
    }
    for clash in reversed(clashes):
        features[clash.kind] = clash.strength
        features[f"{clash.kind}_fit"] = clash.strength * (line_share + rule_share) / 2
        features.update(clash.details)
    return features


def _backing(pair: Pair, matches: list[Match]) -> float:
    """How nearly all of the claim another passage says, with the same stance."""
    weights, claim = pair.statement.weights, pair.claim
    others = (found.passage.claim for found in matches[:3] if found.passage is not pair.passage)
    shared = max(
        (
            weight_of(weights, (claim.affirmed & other.affirmed) | (claim.denied & other.denied))
            for other in others
        ),
        default=0,
    )
    return max(0.0, 2 * shared / weight_of(weights, claim.terms) - 0.6)


def _unmet(scope: frozenset[str], weights: dict[str, int], other: frozenset[str]) -> float:
    total = weight_of(weights, scope)
    return 1 - weight_of(weights, scope & other) / total if total else 0.0


def _finding(pair: Pair, clash: Clash) -> Finding:
    return Finding(
        "contradicting",
        pair.statement.line,
        _REASONS[clash.kind].format(said=quoted(clash.said), ruled=quoted(clash.ruled), what=clash.what),
        rule=pair.passage.rule,
        line_marks=clash.said,
        rule_marks=clash.ruled,
    )
