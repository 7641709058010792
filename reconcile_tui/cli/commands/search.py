"""`reconcile search`."""

from typing import TYPE_CHECKING, Any

import click

from reconcile_tui.cli.options import current_workspace, format_option, judge_options, workspace_options
from reconcile_tui.cli.output import note, say, say_json, styled, warn
from reconcile_tui.cli.progress import progress_bar
from reconcile_tui.documents.text import shorten
from reconcile_tui.errors import ReconcileError

if TYPE_CHECKING:
    from reconcile_tui.operations.lookup.search import Hit

_WELL = {"fresh": "green", "current": "green", "behind": None}
_WIDTH = 240


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--in",
    "sources",
    type=click.Choice(["memo", "rule", "changelog", "retired"]),
    multiple=True,
    help="Search only these. Repeatable.",
)
@click.option("--limit", "-n", type=click.IntRange(1), default=10, show_default=True, help="The most hits.")
@click.option("--words", is_flag=True, help="Rank by words alone (BM25), and load no model.")
@click.option("--download", is_flag=True, help="Fetch the embedding model if it is not on this machine.")
@workspace_options
@judge_options
@format_option()
def command(
    query: tuple[str, ...], sources: tuple[str, ...], limit: int, words: bool, download: bool, output: str
) -> None:
    """Search memo lines, rules, the changelog and retired lines. Each hit shows its verdict.

    Hits are ranked by BM25, and by meaning as well where the model extra and its model are there.
    """
    from reconcile_tui.operations.blocks import read_blocks
    from reconcile_tui.operations.check import check
    from reconcile_tui.operations.lookup.search import Searcher

    asked = " ".join(query).strip()
    if not asked:
        raise ReconcileError("the query is empty.", "Give some words to search for.")
    if words and download:
        raise ReconcileError("--words uses no model.", "Leave out --words or --download.")
    workspace = current_workspace()
    with progress_bar() as progress:
        report, blocks = check(workspace, progress), read_blocks(workspace, private=True)
        searcher = Searcher(report, blocks, meaning=not words, may_download=download, progress=progress)
        hits = searcher.search(asked, limit, sources)
    warn(report.warnings)
    if searcher.fallback and download:
        raise searcher.fallback
    if searcher.fallback:
        way = "install the model extra and search once with --download"
        note(styled(f"Ranked by words alone (BM25). To rank by meaning too, {way}.", dim=True))
    if output == "json":
        ranking = "bm25+meaning" if searcher.meaning else "bm25"
        say_json({"schema": 1, "query": asked, "ranking": ranking, "hits": [_hit_json(hit) for hit in hits]})
        return
    for hit in hits:
        _say_hit(hit)
    say("`reconcile why ID` tells the story of a hit." if hits else "Nothing matches.")


def _hit_json(hit: "Hit") -> dict[str, Any]:
    fields = {
        name: getattr(hit, name) for name in ("id", "source", "verdict", "path", "line", "text", "detail")
    }
    return {**fields, "block": hit.block and hit.block.hash}


def _say_hit(hit: "Hit") -> None:
    is_live = hit.source in ("memo", "rule")
    colour = _WELL.get(hit.verdict, "yellow") if is_live else "magenta"
    verdict = f"{hit.verdict} rule" if hit.rule or (hit.change and hit.change.was) else hit.verdict
    place = f"{hit.path}:{hit.line}: " if hit.line else f"{hit.path}: "
    say(styled(place, bold=True), styled(verdict, fg=colour, bold=True), styled(f" [{hit.id}]", dim=True))
    say("    ", shorten(hit.text, _WIDTH))
    if hit.detail:
        say(styled(f"    {shorten(hit.detail, _WIDTH)}", dim=True))
    say()
