"""Search hits, and the tree that `why` gives."""

from reconcile_tui.operations.lookup.provenance import Node
from reconcile_tui.operations.lookup.search import Hit
from reconcile_tui.tui.pages.words import badge
from reconcile_tui.tui.typeset import Text, fit, prose, spread, wrap

_GONE = ("retired", "changelog")


def hit_row(hit: Hit, width: int) -> Text:
    gone = hit.source in _GONE
    colour = "muted" if gone else "good" if hit.verdict == "current" else badge(hit.verdict)[1]
    left = [*fit([(f" {hit.source}", "muted")], 11), (hit.text, "muted" if gone else "")]
    return spread(left, [(f"  {hit.verdict}", colour)], width)


def hit_detail(hit: Hit, width: int) -> list[Text]:
    place = f"{hit.path}:{hit.line}" if hit.line else hit.path
    return [
        [(place, "accent"), (f"  {hit.detail}", "muted")],
        *prose(" ".join(hit.text[:900].split()), width),
    ]


def tree_rows(node: Node, width: int, branch: str = "", trunk: str = "") -> list[Text]:
    if node.children or not branch:
        rows = _branch(wrap([(node.label, "strong")], width - len(trunk)), branch, trunk)
        below = trunk + ("│  " if node.children else "")
        rows += _branch(prose(node.detail, width - len(below)), below, below) if node.detail else []
    else:
        text = [(node.label, "muted"), (f"  {node.detail}", "")] if node.detail else [(node.label, "")]
        rows = _branch(wrap(text, width - len(trunk)), branch, trunk)
    for child in node.children:
        fork, rest = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        rows += tree_rows(child, width, trunk + fork, trunk + rest)
    return rows


def _branch(rows: list[Text], first: str, others: str) -> list[Text]:
    return [[(others if place else first, "border"), *row] for place, row in enumerate(rows)]
