"""What the hygiene checks read in a line's text alone. It is cached for each memo file."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from reconcile_tui.documents.paths import mentioned_paths
from reconcile_tui.documents.text import digest
from reconcile_tui.judges.hygiene.dumps import is_state_dump
from reconcile_tui.judges.sameness import gist
from reconcile_tui.model import Source
from reconcile_tui.workspace.cache.store import derived
from reconcile_tui.workspace.reading.contents import Contents


class TextTraits(NamedTuple):
    dump: str | None  # why it is raw state
    gist: str  # a digest of the words that carry its meaning
    words: int  # how many those are
    paths: Sequence[tuple[int, str]]  # the fields of each Mention


Traits = Mapping[str, TextTraits]  # by a line's text


def read_traits(contents: Contents, memos: Iterable[Source]) -> Traits:
    by_path: dict[str, dict[str, None]] = {memo.path: {} for memo in memos}
    for line in contents.lines:
        if line.path in by_path:
            by_path[line.path][line.text] = None
    traits: dict[str, TextTraits] = {}
    for path, texts in by_path.items():
        key = f"{contents.workspace.root}\0{path}"
        rows = derived("hygiene", key, "\0".join(texts), partial(_read, texts))
        traits.update(zip(texts, map(TextTraits._make, rows), strict=True))
    return traits


def _read(texts: Iterable[str]) -> list[TextTraits]:
    return [
        TextTraits(is_state_dump(text), digest(*words, length=16), len(words), mentioned_paths(text))
        for text, words in zip(texts, map(gist, texts), strict=True)
    ]
