"""Which lines a nested or path-scoped runbook binds."""

import re
from functools import lru_cache

from reconcile_tui.documents.globs import anywhere, escape, is_glob, matches, unescape
from reconcile_tui.documents.paths import mentioned_paths
from reconcile_tui.model import Source

# As words, these say nothing about where a line applies.
_COMMON_NAMES = frozenset(("src", "lib", "app", "test", "tests", "code", "main", "core", "common", "tools"))


def scope_of(folder: str, globs: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The scope of a file that stands for `folder`, and may declare globs within it."""
    prefix = f"{escape(folder)}/" if folder else ""
    if globs:
        return tuple(prefix + anywhere(glob).removesuffix("/**" * ("." in glob[-8:])) for glob in globs)
    return (f"{prefix}**",) if folder else ()


def binds(runbook: Source, memo: Source, text: str) -> bool:
    """Whether a runbook's rules apply to a line of `memo` that reads `text`."""
    if not runbook.scope:
        return True
    if any(_covers(runbook.scope, unescape(own.removesuffix("/**"))) for own in memo.scope):
        return True
    if any(_covers(runbook.scope, path) for path in _paths(text)):
        return True
    named = _by_name(runbook.scope)
    return bool(named and named.search(text))


@lru_cache(maxsize=64)
def _paths(text: str) -> tuple[str, ...]:
    return tuple(mention.path.removeprefix("./") for mention in mentioned_paths(text))


@lru_cache(maxsize=1 << 14)
def _covers(scope: tuple[str, ...], path: str) -> bool:
    return any(matches(glob, path) for glob in scope)


@lru_cache(maxsize=1024)
def _by_name(scope: tuple[str, ...]) -> re.Pattern[str] | None:
    """Finds a scope's folder where a line names it as a place: "in billing", "the billing service"."""
    folders = (re.sub(r"/\*\*(?:/\*)?(?:/\*\*)?$", "", glob) for glob in scope)
    names = {folder.rpartition("/")[2].lower() for folder in folders if not is_glob(folder)} - _COMMON_NAMES
    if not names:
        return None
    name = f"(?:{'|'.join(map(re.escape, sorted(names)))})"
    return re.compile(
        rf"\b(?:in|inside|under|cd) (?:the )?`?{name}(?![\w-])|^\W{{0,3}}{name}\W{{0,3}}:"
        rf"|(?<![\w-]){name}`? (?:package|folder|directory|service|module|crate|app)\b",
        re.IGNORECASE,
    )
