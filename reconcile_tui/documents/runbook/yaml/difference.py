"""Two versions of a YAML runbook with what they share blanked out, so that only the rest is parsed."""

import re
from collections import Counter
from functools import lru_cache

from reconcile_tui.documents.runbook.yaml.rules import ID_KEYS, RULES_KEYS, TEXT_KEYS, TITLE_KEYS
from reconcile_tui.documents.yaml.nodes import field_name

_FEW = 8  # a block with no more members than this may be the fields of one rule
_NAMING_KEYS = frozenset((*ID_KEYS, *TEXT_KEYS, *TITLE_KEYS, *RULES_KEYS))
_KEY = r"""(?:[^\s#"'\[\]{}|>&*!-][^\n:#]{0,200}|"[^\n"]*"|'[^\n']*')[ \t]*:(?=\s)"""
_NAME = re.compile(rf"[ -]*({_KEY})")
_OPENS_BLOCK = re.compile(rf"(?:[ ]*-[ ]+)?[ ]*{_KEY}[ \t]*(?:#[^\n]*)?\n")
_FIRST_MEMBER = re.compile(rf"(?:[ \t]*(?:#[^\n]*|---[ \t]*)?\n)*+(?P<indent>[ ]*)(?:(?P<dash>-\s)|{_KEY})")
_ALIAS = re.compile(r"\*(?<=[:\-,\[] \*)\w|\[\*\w")


def without_shared(old: str, new: str) -> tuple[str, str]:
    """Both texts are LF-ended. Every line keeps its number."""
    if _ALIAS.search(old) or _ALIAS.search(new):  # a rule can then change without its own lines changing
        return old, new
    return _reduced(old + "\n", new + "\n", top=True)


@lru_cache(maxsize=16)
def _members(block: str) -> tuple[str, ...]:
    """A block's list items or pairs, each with all its lines. They add up to the block."""
    first = _FIRST_MEMBER.match(block)
    if not first:
        return (block,)
    opening = r"-\s" if first["dash"] else _KEY
    head, *rest = re.split(rf"\n(?={first['indent']}{opening})", block[first.start("indent") : -1])
    return (*filter(None, [block[: first.start("indent")]]), *(member + "\n" for member in (head, *rest)))


def _reduced(old: str, new: str, *, top: bool = False) -> tuple[str, str]:
    olds, news = _members(old), _members(new)
    before, after = Counter(olds), Counter(news)
    differing = {member for member, _ in before.items() ^ after.items()}
    many = top or max(len(olds), len(news)) > _FEW
    shorter = {member: _blank(member) for member in before.keys() - differing} if many else {}
    heads = [
        Counter(member.partition("\n")[0] for member in members if member in differing)
        for members in (olds, news)
    ]
    partners = {member.partition("\n")[0]: member for member in news if member in differing}
    for member in differing & before.keys():
        head = member.partition("\n")[0]
        if heads[0][head] == heads[1][head] == 1 and member != partners[head]:
            shorter[member], shorter[partners[head]] = _inside(member, partners[head])
    return "".join([shorter.get(m, m) for m in olds]), "".join([shorter.get(m, m) for m in news])


def _inside(old: str, new: str) -> tuple[str, str]:
    """Reduce two members that open with the same line."""
    if dash := re.match(r" *- +(?=\w)", old):
        indent = " " * dash.end()
        if not _NAME.match(old):
            return old, new
        old, new = _reduced(indent + old[dash.end() :], indent + new[dash.end() :])
        if not old.startswith(indent) or not new.startswith(indent):
            return dash.group() + old, dash.group() + new
        return dash.group() + old[dash.end() :], dash.group() + new[dash.end() :]
    head = _OPENS_BLOCK.match(old)
    if not head or _name(old) in TEXT_KEYS or head.end() in (len(old), len(new)):
        return old, new
    old, new = _reduced(old[head.end() :], new[head.end() :])
    return head.group() + old, head.group() + new


def _name(member: str) -> str:
    found = _NAME.match(member)
    return field_name(found[1].rstrip(":").strip().strip("\"'")) if found else ""


@lru_cache(maxsize=16384)
def _blank(member: str) -> str:
    """Keys that say what their map is stay, for the sake of the members that differ."""
    name = "" if member.lstrip().startswith("-") else _name(member)
    if name not in _NAMING_KEYS:
        return "\n" * member.count("\n")
    head = _OPENS_BLOCK.match(member) if name in RULES_KEYS else None
    return head.group() + "\n" * (member.count("\n") - 1) if head else member
