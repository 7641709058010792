"""The words in a text that could be relative paths."""

import re
from typing import NamedTuple

_WORD = re.compile(r"""[^\s`"',;|()=\u3000-\u30ff\u3400-\u9fff\uff00-\uffef—–]+""")
_MAY_HOLD_ONE = re.compile(r"\w/|\.\w")
_PATH = re.compile(r"(?P<path>[\w.\[][\w./@+\[\]-]*?)(?P<slash>/?)(?:[:#][^/]*)?")
_EXTENSION = re.compile(r"\.[A-Za-z]\w*$")
_LONGEST = 300


class Mention(NamedTuple):
    start: int
    path: str  # without a closing slash, a line number or an anchor


def mentioned_paths(text: str) -> list[Mention]:
    """URLs, absolute paths, globs and placeholders are left out."""
    if not _MAY_HOLD_ONE.search(text):
        return []
    mentions = []
    for word in _WORD.finditer(text):
        if len(word[0]) > _LONGEST or not ("." in word[0] or "/" in word[0]):
            continue
        bare = word[0].rstrip(".:!?")
        if bare.startswith("**") and bare.endswith("**"):
            bare = bare[2:-2].rstrip(":")
        if bare.startswith("[") and bare.endswith("]"):
            bare = bare[1:-1]
        found = _PATH.fullmatch(bare)
        if found and (found["slash"] or "/" in found["path"] or _EXTENSION.search(found["path"])):
            mentions.append(Mention(word.start() + word[0].index(bare), found["path"]))
    return mentions
