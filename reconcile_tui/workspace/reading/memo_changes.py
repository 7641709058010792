"""The memo lines that each commit added, rewrote and removed."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from reconcile_tui.documents.memo.reading import read_items
from reconcile_tui.documents.secrets import mask
from reconcile_tui.documents.text import digest, normalise
from reconcile_tui.errors import ReconcileError
from reconcile_tui.model import Commit
from reconcile_tui.workspace.cache.store import memoised
from reconcile_tui.workspace.git.history import History, Step, read_history
from reconcile_tui.workspace.reading.contents import Contents

_BEFORE_ITEM = re.compile(r"\n(?=(?:[-*+]|\d{1,9}[.)]|#{1,6}) )")
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
_REWRITE = 70  # similarity, of 100
_LONGEST_COMPARED = 1000
_MAX_PAIRS = 250_000


class MemoChange(NamedTuple):
    path: str
    before: str | None  # secrets masked
    after: str | None
    commit: Commit | None  # None while uncommitted


def memo_changes(contents: Contents) -> list[MemoChange]:
    """Oldest first. A line that only moved, or was only restamped, did not change."""
    workspace, git = contents.workspace, contents.workspace.git
    names = {name: memo.path for memo in contents.memos if (name := workspace.git_names.get(memo.path))}
    if not git or not names:
        return []
    texts = {name: contents.documents[path].text for name, path in names.items()}
    found: list[MemoChange] = []
    with (
        read_history(git, contents.revision or git.resolve(), texts) as history,
        memoised("memo-changes", str(workspace.root)) as remember,
    ):
        paths = {old: path for name, path in names.items() for old in history.names(name)[1:]} | names
        for step in history.steps:
            sides = []
            for parent in step.parents or (None,):
                pairs = _changed_blobs(step, parent, paths, contents)
                sides.append(remember(digest(repr(pairs), length=24), partial(_compare, history, pairs)))
            # A merge itself changes only what differs from all of its parents.
            others = [set(map(tuple, side)) for side in sides[1:]]
            own = (change for change in sides[0] if all(tuple(change) in other for other in others))
            found += [MemoChange(path, before, after, step.commit) for path, before, after in own]
    return found


def _changed_blobs(
    step: Step, parent: Step | None, paths: dict[str, str], contents: Contents
) -> list[tuple[str, str | None, str | None]]:
    """History also holds the deleted files of a memo folder. A memo's former name may be a runbook today."""
    earlier = parent.files if parent else {}
    names = step.changed if len(step.parents) < 2 else {**earlier, **step.files}
    git, root = contents.workspace.git, contents.workspace.root
    assert git
    prefix = git.prefix(root)
    return [
        (paths.get(name, name.removeprefix(prefix)), earlier.get(name), step.files.get(name))
        for name in names
        if earlier.get(name) != step.files.get(name)
        and name.removeprefix(prefix) not in {runbook.path for runbook in contents.runbooks}
        and (step.commit or name in step.files or not (git.top / name).exists())
    ]


def _compare(history: History, pairs: Sequence[tuple[str, str | None, str | None]]) -> list[list[str | None]]:
    old: dict[str, tuple[str, str]] = {}
    new: dict[str, tuple[str, str]] = {}
    for path, *blobs in pairs:
        parts = _differing(*(history.text(blob) if blob else "" for blob in blobs))
        try:
            before, after = ([item.text for item in read_items(path, mask(part))] for part in parts)
        except ReconcileError:  # a version that cannot be read tells nothing
            continue
        old |= {normalise(text): (path, text) for text in before}
        new |= {normalise(text): (path, text) for text in after}
    gone = [line for key, line in old.items() if key not in new]
    return list(_paired(gone, [line for key, line in new.items() if key not in old]))


def _differing(old: str, new: str) -> tuple[str, str]:
    """Both texts without the pieces that they share, which saves parsing those."""
    before, after = _pieces(old), _pieces(new)
    shared = set(before).intersection(after)
    one, other = ("\n\n".join(piece for piece in pieces if piece not in shared) for pieces in (before, after))
    return one, other


@lru_cache(maxsize=4)
def _pieces(text: str) -> list[str]:
    """Runs of whole items: each starts at an outermost bullet or a heading, outside any fence."""
    if "§" in text:  # entries between such marks hold lists of their own
        return [text]
    parts = _BEFORE_ITEM.split(text.rstrip("\n"))
    if "```" not in text and "~~~" not in text:
        return parts
    runs: list[list[str]] = []
    fenced = False
    for part in parts:
        if not fenced:
            runs.append([])
        runs[-1].append(part)
        fenced ^= len(_FENCE.findall(part)) % 2 == 1
    return ["\n".join(run) for run in runs]


def _paired(gone: list[tuple[str, str]], come: list[tuple[str, str]]) -> Iterator[list[str | None]]:
    waiting = {place: text[:_LONGEST_COMPARED] for place, (_, text) in enumerate(come)}
    for path, text in gone:
        close = None
        if 0 < len(gone) * len(waiting) <= _MAX_PAIRS:
            from rapidfuzz import fuzz, process

            start = text[:_LONGEST_COMPARED]
            close = process.extractOne(start, waiting, scorer=fuzz.ratio, score_cutoff=_REWRITE)
        if close:
            del waiting[close[2]]
        yield [path, text, come[close[2]][1] if close else None]
    yield from ([come[place][0], None, come[place][1]] for place in waiting)
