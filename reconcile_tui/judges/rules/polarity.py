"""Clashes of stance: one side denies, waives or limits what the other affirms, or turns its order round."""

from collections.abc import Iterator
from itertools import pairwise

from reconcile_tui.judges.rules.claims import Claim, terms_in
from reconcile_tui.judges.rules.clashes import Clash, Pair, texts
from reconcile_tui.judges.rules.clauses import Clause
from reconcile_tui.judges.rules.lexicon import Role
from reconcile_tui.judges.rules.rulebook import WORD, Weighted, weight_of
from reconcile_tui.judges.rules.words import LIGHT, Word

_FEW_WORDS = 7
_EVERY = frozenset({"every", "all", "any", "each", "everything", "everywhere", "anywhere"})


def bans(pair: Pair) -> Iterator[Clash]:
    """The line does what the rule forbids."""
    statement, claim, passage, book = pair
    rule = passage.claim
    for denial in rule.denials:
        if denial.gone and any(word.term in book.retired for word in denial.words):
            continue  # retired.py speaks for these
        if denial.waived and Role.MUST not in claim.roles:
            continue
        # "Never merge without a review" agrees with "a merge needs a review".
        needed = Role.MUST in claim.roles or Role.ONLY in claim.roles
        if needed and not claim.denials and rule.exceptions and rule.exceptions <= claim.vocabulary:
            continue
        if hit := _hit(denial, rule, claim):
            # Of "edit files in vendor/" the line must say the editing, or do something of its own there.
            head = [word for word in denial.words[: denial.head or 1] if word.term not in LIGHT]
            other_deed = bool(head) and not any(word.among(claim.terms) for word in head)
            if (
                other_deed
                and len(rule.content) <= _FEW_WORDS
                and not (claim.verb and rule.verb)
                and not claim.permits
            ):
                continue
            strength, details = _met("ban", denial, hit, passage.weights, claim, statement.around)
            if (
                other_deed
                and weight_of(passage.weights, (rule.affirmed - rule.denied) & claim.affirmed) > WORD
            ):
                continue  # it does what the rule says to do instead
            if rule.exceptions & (claim.terms.keys() - claim.denied) and not claim.unasked:
                strength /= 2
            details["ban_echoed"] = float(statement.negative and not claim.permits)
            remedies = (statement.names & rule.affirmed).intersection(rule.names) - rule.denied
            details["ban_beside_remedy"] = float(any(word.name for word in hit) and bool(remedies))
            details["ban_never_used"] = float(any(word.name and book.forbidding(word.term) for word in hit))
            details["ban_firm"] = float(denial.firm)
            details["ban_excused"] = float(any(word.term in passage.affirmed for word in hit))
            yield Clash("ban", strength, claim.spelled(terms_in(hit)), texts(denial.words), details=details)


def refusals(pair: Pair) -> Iterator[Clash]:
    """The line denies or waives what the rule asks for."""
    statement, claim, passage, _ = pair
    rule = passage.claim
    for denial in claim.denials:
        if denial.waived and (denial.aside or Role.WAIVED in rule.roles):
            continue
        if claim.exceptions and claim.exceptions <= rule.affirmed:
            continue  # "from no branch other than release"
        if hit := _hit(denial, claim, rule):
            strength, details = _met("refusal", denial, hit, statement.weights, rule, passage.around)
            # Under "What fails", a line shows the wrong form and then its remedy.
            if claim.exceptions or (claim.under_ban and claim.affirmed):
                strength /= 2
            details["refusal_echoed"] = float(bool(rule.denials))
            kind = "waiver" if denial.waived else "refusal"
            yield Clash(kind, strength, texts(denial.words), rule.spelled(terms_in(hit)), details=details)


def _hit(denial: Clause, denier: Claim, other: Claim) -> list[Word]:
    """The denied words that the other claim affirms. In "use A for X, not B for X" only B is denied."""
    if any(
        word.term in other.denied and word.term not in LIGHT for word in denial.words[: denial.head or None]
    ):
        return []  # both say no to it
    focus = [word for word in denial.words if word.term not in denier.affirmed]
    focus = focus or (denial.words if denial.firm else [])
    hit = [word for word in focus if word.among(other.affirmed) and not word.among(other.denied)]
    # "Not more than ten" is a bound, which the amounts speak for.
    return [] if any(word.amount for word in hit) and any(a.bound for a in denier.amounts) else hit


def _met(
    kind: str, denial: Clause, hit: list[Word], weights: Weighted, other: Claim, around: frozenset[str]
) -> tuple[float, dict[str, float]]:
    """How much of a denial the other claim meets."""
    terms = terms_in(denial.words)
    met = [word for word in denial.words if word.among(other.terms)]
    share = (
        weight_of(weights, terms & around) / weight_of(weights, terms) + len(met) / len(denial.words)
    ) / 2
    if subject := terms_in(denial.subject):
        share *= 0.5 + 0.5 * weight_of(weights, subject & around) / weight_of(weights, subject)
    names = [word for word in denial.words if word.name]
    return share, {f"{kind}_other_name": float(bool(names) and not any(word.name for word in hit))}


def leaves(pair: Pair) -> Iterator[Clash]:
    """The line goes ahead unasked where the rule wants approval."""
    if pair.claim.unasked and pair.passage.needs_approval:
        yield Clash("leave", 1.0, pair.claim.unasked, ())


def extents(pair: Pair) -> Iterator[Clash]:
    """One says "all" of what the other allows "only" in part."""
    claim, rule = pair.claim, pair.passage.claim
    broad, narrow = (claim, rule) if Role.ONLY in rule.roles else (rule, claim)
    every = texts(w for w, after in pairwise(broad.words) if w.low in _EVERY and after.term in narrow.terms)
    if every and not broad.denials and not any(word.low in _EVERY for word in narrow.words):
        only = texts(word for word in narrow.words if word.role is Role.ONLY)
        yield Clash("extent", 1.0, *((every, only) if broad is claim else (only, every)))


def orders(pair: Pair) -> Iterator[Clash]:
    weights = pair.statement.weights
    ruled = pair.passage.claim.orders if pair.claim.orders else []
    found = []
    for mine in pair.claim.orders:
        for theirs in ruled:
            early, late = mine.earlier & theirs.later, mine.later & theirs.earlier
            kept = weight_of(weights, (mine.earlier & theirs.earlier) | (mine.later & theirs.later))
            turned = weight_of(weights, early | late)
            sure = 1.0 if early and late else 0.7 if len(pair.claim.orders) > 1 or mine.stressed else 0.2
            found.append(((turned - kept) / (turned + kept or 1) * sure, mine.text, theirs.text))
    if found and max(found)[0] > -min(found)[0]:
        strength, said, told = max(found)
        yield Clash("order", strength, (said,), (told,))
