"""The ways in which a line's claim and a rule's claim can exclude each other."""

from collections.abc import Iterator
from typing import NamedTuple

from reconcile_tui.judges.rules.claims import Claim, terms_in
from reconcile_tui.judges.rules.clauses import Clause
from reconcile_tui.judges.rules.lexicon import Role
from reconcile_tui.judges.rules.rulebook import Passage, Rulebook, Weighted, weight_of
from reconcile_tui.judges.rules.statement import Statement
from reconcile_tui.judges.rules.values import OPPOSITE_FAMILIES, RIVAL_FAMILIES, Amount
from reconcile_tui.judges.rules.words import NAME, Word


class Clash(NamedTuple):
    kind: str
    strength: float  # up to 1
    said: tuple[str, ...]  # the line's words
    ruled: tuple[str, ...]  # the rule's words
    apart: frozenset[str] = frozenset()  # the terms that differ, which tell nothing of the subject
    what: str = ""  # the type of the values


class Pair(NamedTuple):
    statement: Statement
    claim: Claim
    passage: Passage
    book: Rulebook


def find_clashes(pair: Pair) -> list[Clash]:
    """The strongest clash of each kind."""
    strongest: dict[str, Clash] = {}
    readers = (_amounts,) if pair.statement.foreign else _READERS
    for reader in readers:
        for clash in reader(pair):
            if clash.kind not in strongest or clash.strength > strongest[clash.kind].strength:
                strongest[clash.kind] = clash
    return list(strongest.values())


def _texts(words: list[Word]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.text for word in words))


def _met(denial: Clause, denier: Claim, weights: Weighted, other: Claim, around: frozenset[str]) -> float:
    """How much of what one claim denies the other affirms, and how surely they mean the same thing."""
    affirmed = other.affirmed
    focus = [word for word in denial.words if word.term not in denier.affirmed] or denial.words
    hit = [word for word in focus if word.term in affirmed and word.term not in other.denied]
    if not hit:
        return 0.0
    terms = terms_in(denial.words)
    share = (weight_of(weights, terms & around) + weight_of(weights, terms & affirmed)) / 2
    share /= weight_of(weights, terms)
    share = (share + len(hit) / len(focus)) / 2
    if any(word.name and word.term not in around for word in focus):
        share *= 0.6
    if denial.words[0].term not in affirmed:
        share *= 0.7
    if subject := terms_in(denial.subject):
        share *= 0.4 + 0.6 * weight_of(weights, subject & around) / weight_of(weights, subject)
    return share


def _bans(pair: Pair) -> Iterator[Clash]:
    """The line does what the rule forbids."""
    claim, rule = pair.claim, pair.passage.claim
    for denial in rule.denials:
        if denial.waived and Role.MUST not in claim.roles:
            continue
        if strength := _met(denial, rule, pair.passage.weights, claim, pair.statement.around):
            if rule.exceptions & (claim.terms.keys() - claim.denied):
                strength /= 2
            if claim.denied & rule.denied:
                strength *= 0.6
            words = _texts(denial.words)
            yield Clash("ban", strength, claim.spelled(terms_in(denial.words)), words)


def _refusals(pair: Pair) -> Iterator[Clash]:
    """The line denies or waives what the rule asks for."""
    claim, rule = pair.claim, pair.passage.claim
    for denial in claim.denials:
        if strength := _met(denial, claim, pair.statement.weights, rule, pair.passage.around):
            if claim.exceptions:
                strength /= 2
            if claim.denied & rule.denied:
                strength *= 0.6
            kind = "waiver" if denial.waived else "refusal"
            yield Clash(kind, strength, _texts(denial.words), rule.spelled(terms_in(denial.words)))


def _leave(pair: Pair) -> Iterator[Clash]:
    """The line goes ahead unasked where the rule wants approval."""
    if pair.claim.unasked and pair.passage.needs_approval:
        yield Clash("leave", 1.0, pair.claim.unasked, ())


def _amounts(pair: Pair) -> Iterator[Clash]:
    own, ruled = pair.claim.amounts, pair.passage.claim.amounts
    for mine in own if ruled else ():
        if mine.term in pair.claim.denied and not mine.bound:
            continue
        if any(_same(mine, other) for other in ruled):
            continue
        for theirs in ruled:
            if any(_same(theirs, other) for other in own) or not (strength := _comparable(mine, theirs)):
                continue
            within = theirs.bound and (mine.value > theirs.value) == (theirs.bound > 0)
            if within:
                strength *= 0.6 if mine.bound == theirs.bound else 0.0
            if strength:
                yield Clash(
                    "amount", strength, (mine.text,), (theirs.text,), frozenset({mine.term, theirs.term})
                )


def _same(one: Amount, other: Amount) -> bool:
    length = min(len(one.value), len(other.value))
    return one.value[:length] == other.value[:length]


def _comparable(one: Amount, other: Amount) -> float:
    if one.measure and one.measure == other.measure:
        return 1.0
    if one.unit and other.unit:
        return 0.0
    if one.label and one.label == other.label:
        return 1.0
    if {one.label, one.measure} & {other.label, other.measure} - {""}:
        return 0.8
    return (
        0.4
        if len(one.value) == len(other.value) and not (one.label and other.label and len(one.value) > 1)
        else 0.0
    )


def _branches(pair: Pair) -> Iterator[Clash]:
    claim, rule = pair.claim, pair.passage.claim
    own = [word for word in claim.branches if word.term not in claim.denied]
    ruled = [word for word in rule.branches if word.term not in rule.denied] if own else []
    agreed = any(w.term in rule.terms for w in own) or any(w.term in claim.affirmed for w in ruled)
    if ruled and not agreed:
        yield Clash("branch", 1.0, _texts(own), _texts(ruled), terms_in(own + ruled), "branch")


def _rivals(pair: Pair) -> Iterator[Clash]:
    claim, rule = pair.claim, pair.passage.claim
    for tool in sorted(RIVAL_FAMILIES.keys() & claim.names.keys() & claim.affirmed):
        if tool in pair.passage.around and tool not in rule.denied:
            continue
        for rival in sorted(RIVAL_FAMILIES.keys() & rule.names.keys() - rule.denied):
            family = next((name for name in RIVAL_FAMILIES[tool] if name in RIVAL_FAMILIES[rival]), None)
            if family and (rival not in pair.statement.weights or rival in claim.denied):
                strength = 0.4 if tool in pair.book.tools else 1.0
                words = (claim.names[tool].text,), (rule.names[rival].text,)
                yield Clash("tool", strength, *words, frozenset({tool, rival}), family)


def _opposites(pair: Pair) -> Iterator[Clash]:
    claim, rule = pair.claim, pair.passage.claim
    for mine in sorted(OPPOSITE_FAMILIES.keys() & claim.affirmed - rule.affirmed):
        for theirs in sorted(OPPOSITE_FAMILIES.keys() & rule.affirmed - claim.affirmed):
            if set(OPPOSITE_FAMILIES[mine]) & set(OPPOSITE_FAMILIES[theirs]):
                yield Clash(
                    "opposite", 1.0, claim.spelled([mine]), rule.spelled([theirs]), frozenset({mine, theirs})
                )


def _orders(pair: Pair) -> Iterator[Clash]:
    weights = pair.statement.weights
    for mine in pair.claim.orders if pair.passage.claim.orders else ():
        for theirs in pair.passage.claim.orders:
            early, late = mine.earlier & theirs.later, mine.later & theirs.earlier
            kept = weight_of(weights, (mine.earlier & theirs.earlier) | (mine.later & theirs.later))
            turned = weight_of(weights, early | late)
            if turned > kept:
                strength = (turned - kept) / (turned + kept) * (1.0 if early and late else 0.3)
                yield Clash("order", strength, (mine.text,), (theirs.text,))


def _names(pair: Pair) -> Iterator[Clash]:
    """Each has a path, flag or identifier that the other lacks, in the same place or of the same make."""
    claim, rule = pair.claim, pair.passage.claim
    own = [w for term, w in claim.names.items() if term not in pair.passage.around and term in claim.affirmed]
    if not own:
        return
    ruled = [
        w for term, w in rule.names.items() if term not in pair.statement.weights and term in rule.affirmed
    ]
    for mine in own[:6]:
        for theirs in ruled[:6]:
            if (
                mine.low.strip("./") in theirs.low
                or theirs.low.strip("./") in mine.low
                or _make(mine) != _make(theirs)
            ):
                continue
            placed = bool(claim.neighbours(mine.term) & rule.neighbours(theirs.term))
            alike = mine.term[0] == NAME and (
                bool(terms_in([mine]) & terms_in([theirs])) or mine.low[:4] == theirs.low[:4]
            )
            strength = (1 + placed + alike) / 3 * (0.5 if mine.term in pair.book.terms else 1.0)
            if placed or alike or len(own) == len(ruled) == 1:
                apart = terms_in([mine]) ^ terms_in([theirs])
                yield Clash("name", strength, (mine.text,), (theirs.text,), apart, _make(mine))


def _make(word: Word) -> str:
    if word.low.startswith("-"):
        return "flag"
    if word.text.isupper() and "_" in word.text:
        return "variable"
    return "path" if "/" in word.low or "." in word.low else "name"


_READERS = (_amounts, _branches, _rivals, _bans, _refusals, _leave, _orders, _opposites, _names)
