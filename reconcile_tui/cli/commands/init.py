"""`reconcile init`"""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from reconcile_tui.cli.options import current_workspace, format_option, workspace_options
from reconcile_tui.cli.output import say, say_json, styled, warn
from reconcile_tui.model import Source

if TYPE_CHECKING:
    from reconcile_tui.operations.init import Initialised

_MOST_ALIKE = 4


@click.command("init")
@workspace_options
@format_option()
@click.option("--dry-run", is_flag=True, help="Show what is found, and write nothing.")
def command(output: str, dry_run: bool) -> None:
    """Show what discovery finds, and write the config.

    Starts a runbook and a memo where there are none. Overwrites nothing, and commits nothing.
    """
    from reconcile_tui.operations.init import init

    result = init(current_workspace(), dry_run=dry_run)
    warn(result.warnings)
    if output == "json":
        say_json(_as_json(result, dry_run))
        return
    _section("Runbooks", map(_described, result.found.runbooks))
    _section("Memos", map(_described, result.found.memos))
    _section("Skipped", result.found.skipped)
    for path in result.created:
        say("Would write " if dry_run else "Wrote ", path)
    if result.config not in result.created:
        say(f"Kept {result.config}")
    if not dry_run:
        say("Next: `reconcile check` lists the findings, and `reconcile` opens them.")


def _described(source: Source) -> tuple[str, str]:
    notes = (
        source.why,
        source.scope and f"scope {', '.join(source.scope)}",
        source.private and "private",
        source.report_only and "report-only",
        source.log and "no verdicts without --logs",
    )
    return source.path, "; ".join(note for note in notes if isinstance(note, str) and note)


def _section(title: str, files: Iterable[tuple[str, str]]) -> None:
    alike = defaultdict(list)
    for path, why in files:
        alike[why].append(path)
    rows = []
    for why, paths in alike.items():
        many = len(paths) > _MOST_ALIKE
        rows += [(f"{paths[0]} and {len(paths) - 1} more", why)] if many else [(path, why) for path in paths]
    if rows:
        say(styled(title, bold=True))
        width = min(50, max(len(path) for path, _ in rows))
        for path, why in rows:
            say(f"  {path:<{width}}  ", styled(why, dim=True))
        say()


def _as_json(result: "Initialised", dry_run: bool) -> dict[str, Any]:
    def picked(source: Source) -> dict[str, Any]:
        fields = ("path", "why", "agent", "scope", "private", "report_only", "log")
        return {name: getattr(source, name) for name in fields}

    return {
        "schema": 1,
        "runbooks": [picked(source) for source in result.found.runbooks],
        "memos": [picked(source) for source in result.found.memos],
        "skipped": [{"path": path, "why": why} for path, why in result.found.skipped],
        "config": result.config,
        "created": result.created,
        "dry_run": dry_run,
        "warnings": result.warnings,
    }
