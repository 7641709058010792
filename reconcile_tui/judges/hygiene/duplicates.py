"""Lines that repeat an earlier line."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

from reconcile_tui.documents.secrets import MASK
from reconcile_tui.judges.hygiene.sameness import gist
from reconcile_tui.model import Context, Finding, Line
from reconcile_tui.workspace.contents import Contents

_FEWEST_WORDS = 2
_SELF_CONTAINED_WORDS = 5  # a shorter line takes its meaning from its heading
_NEGATIVE_HEADING = re.compile(
    r"\b(?:never|not|don['’]?ts?|doesn['’]t|avoid|fail\w*|mistakes?|wrong|bad|anti\W?patterns?)\b|[❌🚫⛔]",
    re.IGNORECASE,
)
_FIELD = re.compile(r"[*_`]*[\w ()/-]{1,30}[*_`]*:[*_`]*\s")


def duplicates(contents: Contents, lines: Sequence[Line]) -> Iterator[Finding]:
    """Each of `lines` is compared with all that come before it, whether or not they are among `lines`."""
    wanted = {line.id for line in lines}
    paths = {line.path for line in lines}
    # Two agents that each know a thing do not repeat themselves.
    readers = {
        memo.path: (memo.agent, memo.scope, memo.private, memo.log)
        for memo in contents.memos
        if memo.path in paths or not memo.log
    }
    introductions = {
        (line.path, text) for line in contents.lines for text in (line.context.lead_in, *line.context.parents)
    }
    first: dict[Hashable, Line] = {}
    for line in contents.lines:
        if line.path not in readers or (line.path, line.text) in introductions or MASK in line.text:
            continue
        words = gist(line.text)
        if len(words) < _FEWEST_WORDS:
            continue
        earlier = first.setdefault((readers[line.path], words, _setting(line, len(words))), line)
        if earlier is not line and line.id in wanted:
            place = f"line {earlier.line}" if earlier.path == line.path else f"{earlier.path}:{earlier.line}"
            cause = f"repeats {earlier.path}:{earlier.line}"
            yield Finding(
                "duplicate", line, f"The same is said at {place}.", 0.9, suggested_loser="memo", cause=cause
            )


def _setting(line: Line, words: int) -> Hashable:
    """The part of a line's surroundings that its meaning rests on."""
    if words < _SELF_CONTAINED_WORDS or line.shape in ("fence", "row") or _FIELD.match(line.text):
        return line.path, line.context
    return _framing(line.context)


@lru_cache(maxsize=4096)
def _framing(context: Context) -> Hashable:
    negated = any(_NEGATIVE_HEADING.search(heading) for heading in context.headings[-1:])
    return negated, gist(context.lead_in), tuple(map(gist, context.parents))
