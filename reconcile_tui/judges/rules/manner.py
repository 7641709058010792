"""How a line is put. One that repeats or opposes a rule reads like a rule, and a fresh one like a remark."""

from itertools import pairwise

from reconcile_tui.judges.rules.fitted import Features
from reconcile_tui.judges.rules.lexicon import COMMANDS, Role, listed
from reconcile_tui.judges.rules.words import Word

_CUES = {
    "makes_light": """just, simply, plain, straight, directly, right, quick, quicker, faster, easier, simpler
        fine, ok, okay, enough, anyway, yourself, myself, harmless, saves, cheap, optional, skip, freely
        acceptable, allowed, go ahead, no need""",
    "indefinite": "anything, whatever, anyone, nothing, whichever",
    "measured": "takes, took, about, roughly, minutes, minute, seconds, hours, hour",
    "local": "machine, laptop, box, sandbox, locally, vm",
    "first_person": "i, i'm, i've, my, me",
    "refers_back": "it, its, them, their, they, there, that, those, ones",
    "copula": "is, are",
}
_CUE_OF = {word: cue for cue, words in _CUES.items() for word in listed(words)}
_ROLES = {
    role: f"has_{role.name.lower()}"
    for role in (
        *(Role.NOT, Role.OR, Role.BECAUSE, Role.BEFORE, Role.LAST),
        *(Role.COLON, Role.ARROW, Role.OPEN, Role.QUESTION),
    )
}
_OPENINGS = {
    Role.PREPOSITION: "opens_with_scope",
    Role.IF: "opens_with_scope",
    Role.AFTER: "opens_with_scope",
    Role.BEFORE: "opens_with_scope",
    Role.NOT: "opens_with_ban",
}
_GOES_ON = frozenset({"and", "but", "which"})
MANNERS = (
    *_CUES,
    *_ROLES.values(),
    *dict.fromkeys(_OPENINGS.values()),
    *("opens_with_name", "opens_with_order", "opens_with_the", "goes_on"),
)


def manner_of(words: list[Word]) -> Features:
    """Each of MANNERS that the words show."""
    found = [_CUE_OF[word.low] for word in words if word.low in _CUE_OF and not word.name]
    found += [_ROLES[word.role] for word in words if word.role in _ROLES]
    if words and (opening := _opening(words[0])):
        found.append(opening)
    if any(after.low in _GOES_ON and word.role is Role.COMMA for word, after in pairwise(words)):
        found.append("goes_on")
    return dict.fromkeys(found, 1.0)


def _opening(word: Word) -> str | None:
    if word.name:
        return "opens_with_name"
    if word.low in COMMANDS:
        return "opens_with_order"
    if word.low == "the":
        return "opens_with_the"
    return _OPENINGS.get(word.role)
