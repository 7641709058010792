"""Globs with `**` and braces, matched in any letter case and without runaway backtracking."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

_BRACES = re.compile(r"(?<!\[)\{([^{}]*,[^{}]*)\}")
_MOST_ALTERNATIVES = 256


def name_matches(pattern: str, name: str) -> bool:
    name = name.lower()
    return any(fnmatchcase(name, option) for option in alternatives(pattern.lower()))


def matches(pattern: str, path: str) -> bool:
    """Whether `pattern` matches all of `path`. A closing `/**` also matches the folder itself."""
    names = path.lower().split("/")
    return any(_matches(option.split("/"), names) for option in alternatives(pattern.lower()))


def _matches(parts: list[str], names: list[str]) -> bool:
    reached = {0}
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
        if not reached:
            return False
    return len(names) in reached


@lru_cache(maxsize=1024)
def alternatives(pattern: str) -> tuple[str, ...]:
    """The pattern with its braces written out."""
    waiting, done = [pattern], list[str]()
    while waiting and len(done) < _MOST_ALTERNATIVES:
        option = waiting.pop()
        if found := _BRACES.search(option):
            waiting += [
                option[: found.start()] + word + option[found.end() :] for word in found[1].split(",")
            ]
        else:
            done.append(option)
    return tuple(done)


def is_glob(text: str) -> bool:
    return any(sign in text for sign in "*?[{")


def escape(path: str) -> str:
    return re.sub(r"[*?\[{]", r"[\g<0>]", path)


def unescape(pattern: str) -> str:
    return re.sub(r"\[([*?\[{])\]", r"\1", pattern)


def anywhere(pattern: str) -> str:
    """As in `.gitignore`: a pattern with no folder matches at any depth, and a folder takes in its files."""
    bare = pattern.removeprefix("./").rstrip("/")
    rooted = "/" in bare or pattern.startswith("./")
    return f"{bare.lstrip('/') if rooted else f'**/{bare}'}".removesuffix("/**") + "/**"
