"""Clashes of stance: one side denies, waives or limits what the other affirms, or turns its order round."""

from collections.abc import Iterator
from itertools import pairwise

from reconcile_tui.judges.rules.claims import FEW_WORDS, Claim
from reconcile_tui.judges.rules.clashes import Clash, Pair, texts
from reconcile_tui.judges.rules.clauses import Clause
from reconcile_tui.judges.rules.lexicon import Role
from reconcile_tui.judges.rules.rulebook import WORD, Weighted, weight_of
from reconcile_tui.judges.rules.words import LIGHT, Word, terms_in

_EVERY = frozenset({"every", "all", "any", "each", "everything", "everywhere", "anywhere"})


def bans(pair: Pair) -> Iterator[Clash]:
    """The line does what the rule forbids."""
    statement, claim, passage, book = pair
    rule = passage.claim
    for denial in rule.denials:
        if not (hit := _hit(denial, rule, claim)) or _spares(denial, pair):
            continue
        strength, details = _met("ban", denial, hit, passage.weights, claim, statement.around)
        if rule.exceptions & (claim.vocabulary - claim.denied) and not claim.unasked:
            strength /= 2
        names = [word.term for word in hit if word.name]
        remedies = (statement.names & rule.affirmed).intersection(rule.names) - rule.denied
        details |= {
            "ban_firm": float(denial.firm),
            "ban_never_used": float(any(map(book.forbidding, names))),
            "ban_beside_remedy": float(bool(names and remedies)),
            "ban_echoed": float(statement.negative and not claim.permits),
        }
        yield Clash("ban", strength, claim.spelled(terms_in(hit)), texts(denial.words), details=details)


def _spares(denial: Clause, pair: Pair) -> bool:
    """The line has words of the ban, but does not go against it."""
    claim, rule = pair.claim, pair.passage.claim
    if denial.gone and any(word.term in pair.book.retired for word in denial.words):
        return True  # retired.py speaks for these
    if denial.waived and Role.MUST not in claim.roles:
        return True
    needed = Role.MUST in claim.roles or Role.ONLY in claim.roles
    if needed and not claim.denials and rule.exceptions and rule.exceptions <= claim.vocabulary:
        return True  # "a merge needs a review" agrees with "never merge without a review"
    deed = [word for word in denial.words[: denial.head or 1] if word.term not in LIGHT]
    if not deed or any(word.among(claim.terms) for word in deed):
        return False
    # Against "do not edit vendor/", a line that only names the place must do something of its own there.
    acts = (claim.verb and rule.verb) or claim.permits
    does_as_told = weight_of(pair.passage.weights, (rule.affirmed - rule.denied) & claim.affirmed) > WORD
    return does_as_told or (len(rule.content) <= FEW_WORDS and not acts)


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
    head = denial.words[: denial.head or None]
    if any(word.term in other.denied and word.term not in LIGHT for word in head):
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
    by_weight = weight_of(weights, terms & around) / weight_of(weights, terms)
    share = (by_weight + len(met) / len(denial.words)) / 2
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
    found = []
    for mine in pair.claim.orders:
        for theirs in pair.passage.claim.orders:
            early, late = mine.earlier & theirs.later, mine.later & theirs.earlier
            kept = weight_of(weights, (mine.earlier & theirs.earlier) | (mine.later & theirs.later))
            turned = weight_of(weights, early | late)
            sure = 1.0 if early and late else 0.7 if len(pair.claim.orders) > 1 or mine.stressed else 0.2
            found.append(((turned - kept) / (turned + kept or 1) * sure, mine.text, theirs.text))
    if found and max(found)[0] > -min(found)[0]:
        strength, said, told = max(found)
        yield Clash("order", strength, (said,), (told,))
