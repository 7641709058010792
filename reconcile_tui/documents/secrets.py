"""Find credentials in text, and mask them."""

import re
from typing import NamedTuple

MASK = "[redacted]"

_SHAPES = {
    "private key": r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,8}-----"
    r"(?:(?:[^-]|-(?!----)){0,20000}+-----END [A-Z ]{0,40}-----|(?:\s+[A-Za-z0-9+/=]{20,})+)"
    r"|AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "AWS key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "GitLab token": r"glpat-[\w-]{20,}",
    "Slack token": r"xox[abeprs]-[\w-]{16,}|hooks\.slack\.com/services/[\w/]{24,}",
    "webhook": r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{30,}",
    "API key": r"sk-(?=[\w-]{0,60}[0-9A-Z])[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|AIza[\w-]{30,}"
    r"|(?:hf|npm)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,}|SG\.[\w-]{16,}\.[\w-]{16,}",
    "bot token": r"\d{8,10}:AA[\w-]{30,}",
    "web token": r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}",
}
_KINDS = list(_SHAPES)
_KNOWN = re.compile(r"(?<![A-Za-z0-9])(?:" + "|".join(f"({shape})" for shape in _SHAPES.values()) + ")")
_IN_URL = re.compile(r"://[^\s/:@]{0,100}:([^\s/@]{3,200})@")
_NAMED = re.compile(
    r"""(?P<name>pass(?:word|wd|phrase)|_pass\b|_pwd\b|secret|token
          |(?:api|access|private|secret)[ _-]?key|bearer)
        (?P<link>["'`*]{0,3}[ \t]{0,3}[:=]\*{0,2}[ \t]{0,3}
          |(?:[ ](?:for|of|to|on)(?:[ ][\w.-]{1,30}){1,3})?(?:[ ](?:is|was)(?:[ ]now)?:?|:)[ ]|[ ])
        (?P<quote>["'`]?)(?P<value>[^\s"'`,;|]{6,})""",
    re.IGNORECASE | re.VERBOSE,
)
# Stand-ins, references to where the value lives, and code.
_NOT_A_VALUE = re.compile(
    r"^[$<{%\[(~/.@*-]|[(<{]|\.\.\.|…|xxx|\*\*\*|://|example|your|changeme|placeholder|redacted|dummy|fake"
    r"|^(?:test|pass(?:word)?|secret|token)$|^\d{4}-\d\d"
    r"|^[a-z]+\d*-(?:[a-z]+ed|only|safe|like|style|compatible)$",
    re.IGNORECASE,
)
_DOTTED_NAME = re.compile(r"[A-Za-z_][\w-]*(?:[./][A-Za-z_][\w-]*)+")
_CHANGE_OF_CLASS = re.compile(r"(?<=[a-z])[A-Z\d]|(?<=\d)[A-Za-z]|(?<=[A-Z])\d")
_VARIABLE = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_WORDS = re.compile(r"[A-Za-z]+\d*(?:[-_][A-Za-z]*\d*)+")


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlap."""
    found = [Secret(*match.span(), _KINDS[(match.lastindex or 1) - 1]) for match in _KNOWN.finditer(text)]
    found += [Secret(*match.span(1), "password") for match in _IN_URL.finditer(text) if _is_a_value(match[1])]
    found += filter(None, map(_named_secret, _NAMED.finditer(text)))
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, secret.end))
        else:
            merged.append(secret)
    return merged


def may_span_lines(text: str) -> bool:
    """Every credential but a private key lies within one line."""
    return "-----BEGIN " in text


def _is_a_value(text: str) -> bool:
    """A path or an attribute is made of words. A key with a slash in it is not."""
    random = 4 * len(_CHANGE_OF_CLASS.findall(text)) >= len(text) >= 16
    return not _NOT_A_VALUE.search(text) and (random or not _DOTTED_NAME.fullmatch(text))


def _named_secret(match: re.Match[str]) -> Secret | None:
    value = match["value"] if match["quote"] else match["value"].rstrip(".:)]")
    if not _is_a_value(value) or _VARIABLE.fullmatch(value):
        return None
    is_password = match["name"].lower().lstrip("_").startswith(("pass", "pwd"))
    assigned = match["link"] != " "
    mixed = bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d!#$%&^+]", value))
    if is_password and assigned:
        likely = mixed or "=" in match["link"] or (":" in match["link"] and bool(match["quote"]))
    elif is_password:
        likely = mixed and len(value) >= 8 and not _WORDS.fullmatch(value)
    else:
        likely = mixed and len(value) >= (12 if assigned else 20)
    start = match.start("value")
    return Secret(start, start + len(value), "password" if is_password else "token") if likely else None


def mask(text: str) -> str:
    pieces, done = [], 0
    for secret in find_secrets(text):
        pieces += [text[done : secret.start], MASK]
        done = secret.end
    return "".join(pieces) + text[done:] if pieces else text
