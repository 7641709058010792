"""Text as a YAML scalar, in the style of the scalar that it replaces or follows."""

import json
import re
import textwrap

from reconcile_tui.documents.splice import Splice
from reconcile_tui.documents.text import NEWLINE, newline_of
from reconcile_tui.documents.yaml.nodes import Node

PROPERTIES = re.compile(r"(?:[&!][^\s,\[\]{}]*(?:\s+|$)(?:#[^\r\n]*\s+)*)*")
_MIN_WIDTH = 60
_NEEDS_ESCAPE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_NOT_PLAIN = re.compile(r"""^(?:[-?:,\[\]{}#&*!|>'"%@`=]|<<|\.\.\.)|: |:$| #|^\s|\s$|^$""")
_NOT_PLAIN_IN_FLOW = re.compile(r"[,\[\]{}?:]")
# Other programs read the file too, and would take these for a null, a boolean, a number or a date.
_TYPED = re.compile(
    r"~|null|true|false|yes|no|on|off|y|n|[+.]*(?:inf|nan)|[+.\d][\d_.:e+-]*|0[xob][\da-f_]+", re.IGNORECASE
)


class Bare(str):
    """A version or a date, which people write without quotes."""


def inline(value: str, style: str = "", *, flow: bool = False) -> str:
    """On one line: in `style` if that can hold the text, else in double quotes."""
    if not _NEEDS_ESCAPE.search(value):
        typed = _TYPED.fullmatch(value) and not isinstance(value, Bare)
        unsafe = typed or _NOT_PLAIN.search(value) or (flow and _NOT_PLAIN_IN_FLOW.search(value))
        if style not in ("'", '"') and not unsafe:
            return value
        if style == "'" or (style != '"' and '"' in value):
            return "'" + value.replace("'", "''") + "'"
    quoted = json.dumps(value, ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found.group()):04x}", quoted)


def block_lines(value: str, style: str, width: int) -> list[str] | None:
    """The lines of a `|` or `>` scalar, without their indentation. None if it cannot hold the text."""
    lines = value.split("\n")
    if any(_NEEDS_ESCAPE.search(line) or line != line.rstrip() for line in lines):
        return None
    if style == "|":
        return lines
    if any(line[:1].isspace() for line in lines):  # folding stops around an indented line
        return None
    return [part for line in lines for part in ([*_wrapped(line, width), ""] if line else [""])][:-1]


def _wrapped(line: str, width: int) -> list[str]:
    """Folding turns a line break into one space, so a line with wider gaps stays whole."""
    if "  " in line:
        return [line]
    parts = textwrap.wrap(line, max(width, _MIN_WIDTH), break_long_words=False, break_on_hyphens=False)
    return parts if " ".join(parts) == line else [line]


def replace_scalar(text: str, node: Node, value: str, *, flow: bool) -> Splice:
    """Its anchor, its tag and a comment beside it stay."""
    properties = PROPERTIES.match(text, node.start, node.end)
    start = properties.end() if properties else node.start
    if node.alias or node.kind != "scalar":
        return Splice(start, node.end, inline(value, flow=flow))
    first, *rest = NEWLINE.split(text[start : node.end])
    last = next((line for line in rest if line.strip()), "")
    indent = last[: len(last) - len(last.lstrip(" "))]
    width = max((len(line.strip()) for line in (first, *rest)), default=0)
    newline = newline_of(text)
    if node.style not in ("|", ">"):
        written = inline(value, node.style, flow=flow)
        wraps = indent and "\\" not in written
        return Splice(
            start, node.end, (newline + indent).join(_wrapped(written, width)) if wraps else written
        )
    lines = block_lines(value, node.style, width)
    if lines is None or not indent:
        comment = re.search(r"[ \t]+#.*", first)
        return Splice(start, node.end, inline(value, '"') + (comment.group() if comment else ""))
    return Splice(start + len(first), node.end, "".join(newline + (line and indent + line) for line in lines))
