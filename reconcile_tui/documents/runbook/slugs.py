"""Readable ids for rules that a runbook does not name. Stamps store them, so they must not drift."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from reconcile_tui.documents.text import digest, normalise
from reconcile_tui.model import Rule

_MAX_WORDS = 5
_MAX_LENGTH = 40
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)|['’]")
_WORD = re.compile(r"[^\W_]+")
_FILLER = re.compile(r"an?|the|is|are|be|to|of|in|on|at|for|from|with|and|or|it|its|that|this")


@lru_cache(maxsize=16384)
def slug(text: str) -> str:
    words = _WORD.findall(_LINK_TARGET.sub("", normalise(text)[:400]))
    telling = [word for word in words if not _FILLER.fullmatch(word)] or words
    return "-".join(telling[:_MAX_WORDS])[:_MAX_LENGTH].rstrip("-") or "rule"


@lru_cache(maxsize=16384)
def _distinct_slug(text: str, headings: tuple[str, ...]) -> str:
    return f"{slug(text)}-{digest(*map(normalise, (text, *headings)), length=4)}"


def possible_ids(rule: Rule) -> tuple[str, ...]:
    """Every id that the rule could have had, whatever other rules stood beside it."""
    if rule.named:
        return (rule.id,)
    names = slug(rule.text), _distinct_slug(rule.text, rule.context.headings), rule.id
    return tuple(dict.fromkeys(filter(None, names)))


def with_unique_ids(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """Unnamed rules that share a slug each get a digest; exact twins are then numbered."""
    totals = Counter(rule.id for rule in rules)
    order: Counter[str] = Counter()
    unique = []
    for rule in rules:
        if not rule.named and totals[rule.id] > 1:
            distinct = _distinct_slug(rule.text, rule.context.headings)
            order[distinct] += 1
            number = order[distinct] + totals[distinct]
            rule = replace(rule, id=distinct if number == 1 else f"{distinct}-{number}")
        unique.append(rule)
    return tuple(unique)
