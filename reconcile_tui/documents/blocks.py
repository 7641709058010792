"""Markdown's leaf blocks with their line ranges, as markdown-it finds them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

MAX_NESTING = 100
_TAGS_ONLY = re.compile(r"(?:</?[A-Za-z][\w-]*(?:\s[^<>]*)?/?>\s*)+")
_PASTED_MARKER = re.compile(r"(?m)^([ \t>]*(?:[-*+]|\d+[.)]|#{1,6}))\xa0")  # then a no-break space
_SENTENCE = re.compile(r"\n|[.!\]]$|.{70}")


class Leaf(NamedTuple):
    kind: Literal["heading", "text", "fence", "header", "row", "break"]
    first: int  # line numbers count from 0
    last: int  # exclusive
    content: str = ""
    level: int = 0  # of a heading
    bullets: tuple[int, ...] = ()  # a number for each list item around it, outermost first
    unclosed: str = ""  # the marker that a fence or comment still waits for


def _comment_or_tags(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """Agents read the lists inside `<rules>` as lists, so only comments and bare tags count as HTML."""
    begin = state.bMarks[start] + state.tShift[start]
    if state.src.startswith("<!--", begin):
        from markdown_it.rules_block import html_block

        return html_block(state, start, end, silent)
    if not _TAGS_ONLY.fullmatch(state.src, begin, state.eMarks[start]):
        return False
    if not silent:
        state.push("hr", "hr", 0).map = [start, start + 1]
        state.line = start + 1
    return True


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and not needed for files that are cached

    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING + 10}).enable("table")
    # In notes, deep indentation is sloppy nesting far more often than it is code.
    parser.disable(["code", "reference", "inline", "text_join"])
    parser.block.ruler.at("html_block", _comment_or_tags, {"alt": ["paragraph", "blockquote"]})
    return parser


def leaves(text: str) -> Iterator[Leaf]:
    """Raises RecursionError past `MAX_NESTING`, where the parser would drop the rest unseen."""
    tokens = _parser().parse(_PASTED_MARKER.sub(r"\1 ", text) if "\xa0" in text else text)
    bullets: tuple[int, ...] = ()
    for index, token in enumerate(tokens):
        first, last = token.map or (0, 0)
        if token.level > 2 * MAX_NESTING:
            raise RecursionError
        match token.type:
            case "list_item_open":
                bullets += (index,)
            case "list_item_close":
                bullets = bullets[:-1]
            case "paragraph_open":
                yield Leaf("text", first, last, tokens[index + 1].content, bullets=bullets)
            case "heading_open":
                content = tokens[index + 1].content
                if token.markup == "-" and _SENTENCE.search(content):  # a note above a divider
                    yield Leaf("text", first, last - 1, content, bullets=bullets)
                    yield Leaf("break", last - 1, last)
                else:
                    yield Leaf("heading", first, last, content, int(token.tag[1]), bullets)
            case "html_block":
                unclosed = "" if "-->" in token.content else "-->"
                yield Leaf("text", first, last, token.content.strip(), bullets=bullets, unclosed=unclosed)
            case "fence":
                inner = token.content.count("\n") + (token.content[-1:] not in ("", "\n"))
                unclosed = "" if last - first == inner + 2 else token.markup
                yield Leaf("fence", first, last, token.content, bullets=bullets, unclosed=unclosed)
            case "tr_open":
                kind: Literal["header", "row"] = "header" if tokens[index - 1].type == "thead_open" else "row"
                yield Leaf(kind, first, last, bullets=bullets)
            case "hr":
                yield Leaf("break", first, last)
