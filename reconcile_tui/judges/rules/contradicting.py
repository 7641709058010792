"""Whether a line clashes with a current rule on the same subject and in the same scope."""

from functools import partial

from reconcile_tui.judges.rules.claims import Claim
from reconcile_tui.judges.rules.clashes import Clash, Pair, find_clashes
from reconcile_tui.judges.rules.evidence import Candidate
from reconcile_tui.judges.rules.fitted import Features
from reconcile_tui.judges.rules.lexicon import Role
from reconcile_tui.judges.rules.past import OldPassage
from reconcile_tui.judges.rules.phrasing import quoted
from reconcile_tui.judges.rules.rulebook import WORD, Match, Passage, Rulebook, match, weight_of
from reconcile_tui.judges.rules.statement import Statement
from reconcile_tui.judges.rules.values import RIVAL_FAMILIES
from reconcile_tui.model import Finding

_MOST_PASSAGES = 5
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
    "order": "The line and the rule give opposite orders of the same steps.",
}


def contradicting_candidates(
    statement: Statement, matches: list[Match], old_matches: list[Match], book: Rulebook
) -> list[Candidate]:
    best = matches[0].score if matches else 0.0
    near = {id(found.passage): found for found in matches[:_MOST_PASSAGES] if found.score >= 0.45 * best}
    forebears: dict[int, Match] = {}
    for found in old_matches[:2]:
        old = found.passage
        if isinstance(old, OldPassage) and found.score >= 0.8 * best and old.heir and old.lost:
            forebears.setdefault(id(old.heir), found)
            near.setdefault(id(old.heir), match(statement.weights, old.heir))
    for found in _rival_passages(statement, book):
        near.setdefault(id(found.passage), found)
    claims = [claim for claim in statement.claims if not statement.recounts(claim)] if near else []
    candidates = []
    for key, found in near.items():
        for claim in _facing(claims, found.passage):
            pair = Pair(statement, claim, found.passage, book)
            clashes = find_clashes(pair) + _replaced(pair, forebears.get(key))
            if clashes:
                clashes.sort(key=lambda clash: -clash.strength)
                features = _features(pair, clashes, found.score / best if best > found.score else 1.0)
                finding = partial(_finding, pair, clashes[0])
                candidates.append(Candidate("contradicting", found.passage, features, finding))
    return candidates


def _facing(claims: list[Claim], passage: Passage) -> list[Claim]:
    if len(claims) <= 2:
        return claims
    return sorted(claims, key=lambda claim: -weight_of(passage.weights, claim.terms))[:2]


def _rival_passages(statement: Statement, book: Rulebook) -> list[Match]:
    """ "Use npm" and "Use pnpm" share no term, so the search for near passages cannot pair them."""
    found = []
    for tool in sorted(RIVAL_FAMILIES.keys() & statement.weights.keys()):
        if tool not in book.tools:
            families = set(RIVAL_FAMILIES[tool])
            rivals = [
                passages for rival, passages in book.tools.items() if families & set(RIVAL_FAMILIES[rival])
            ]
            matches = [match(statement.weights, passage) for passages in rivals for passage in passages[:12]]
            found += sorted(matches, key=lambda near: -near.score)[:2]
    return found


def _replaced(pair: Pair, forebear: Match | None) -> list[Clash]:
    """The line agrees with the rule's old wording in the very part that something else has replaced."""
    if forebear is None or not isinstance(old := forebear.passage, OldPassage):
        return []
    claim, rule = pair.claim, pair.passage.claim
    kept = weight_of(old.weights, rule.terms) / old.total
    dropped = old.lost & old.claim.affirmed & claim.affirmed
    brought = (rule.affirmed - old.claim.terms.keys()) - claim.affirmed
    best: list[Clash] = []
    for term in sorted(dropped) if kept >= 0.25 else ():
        for other in sorted(brought):
            if old.claim.neighbours(term) & rule.neighbours(other):
                said, ruled = claim.spelled([term]), rule.spelled([other])
                if said and ruled:
                    strength = min(1.0, 0.4 + kept) * min(1.0, 0.4 + forebear.shared / old.total)
                    best.append(Clash("replaced", strength, said, ruled, dropped | {other}))
    return best[:1]


def _features(pair: Pair, clashes: list[Clash], rank: float) -> Features:
    statement, claim, passage, book = pair
    apart = clashes[0].apart
    own = {term: statement.weights[term] for term in claim.terms if term not in apart}
    ruled = {term: weight for term, weight in passage.weights.items() if term not in apart}
    shared = weight_of(own, passage.around)
    slack = WORD // 4 if apart else 0  # with nothing else said on either side, the subject is the same
    line_share = (shared + slack) / (sum(own.values()) + slack)
    rule_share = (weight_of(ruled, statement.around) + slack) / (sum(ruled.values()) + slack)
    fit = (line_share + rule_share) / 2
    opening = [word.term for word in claim.words if word.terms and word.term not in apart][:3]
    features = {
        "line_share": line_share,
        "rule_share": rule_share,
        "shared": shared / (shared + 2 * WORD),
        "rank": rank,
        "opening": sum(term in passage.around for term in opening) / len(opening) if opening else 1.0,
        "own_scope": _unmet(claim.scope, own, passage.around),
        "rule_scope": _unmet(passage.claim.scope, ruled, statement.around),
        "own_names": min(2, sum(term in own and term not in book.terms for term in claim.names)) / 2,
        "only": float(Role.ONLY in passage.claim.roles),
        "permissive": float(Role.ALLOWED in claim.roles or Role.WAIVED in claim.roles or bool(claim.unasked)),
        "elsewhere": float(statement.elsewhere),
        "story": float(statement.story),
        "repeats": float(
            weight_of(passage.weights, claim.terms) >= 0.85 * passage.total and line_share < 0.7
        ),
    }
    for clash in clashes:
        features[clash.kind] = clash.strength
        features[f"{clash.kind}_fit"] = clash.strength * fit
    return features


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
