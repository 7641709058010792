"""`reconcile doctor`."""

from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING

import click

from reconcile_tui.cli.options import current_workspace, format_option, workspace_options
from reconcile_tui.cli.output import say, say_json, styled, warn
from reconcile_tui.documents.text import plural, shorten

if TYPE_CHECKING:
    from reconcile_tui.operations.doctor.risk import Risk

_MOST_SHOWN = 8


@click.command("doctor")
@click.option("--fetch", is_flag=True, help="Ask the remotes first. Nothing else uses the network.")
@click.option("--against", type=click.Path(), metavar="DIR", help="Compare the runbook with a deployed copy.")
@workspace_options
@format_option()
def command(fetch: bool, against: str | None, output: str) -> None:
    """Show what a rebuild would lose, each with the command that fixes it. Changes nothing."""
    from reconcile_tui.operations.doctor.diagnosis import doctor

    workspace = current_workspace()
    risks = doctor(workspace, fetch=fetch, against=against)
    warn(workspace.found.warnings)
    if output == "json":
        say_json({"schema": 1, "findings": [asdict(risk) for risk in risks]})
    else:
        for _, group in groupby(risks, lambda risk: (risk.kind, risk.fix)):
            _show(list(group))
        say(f"{plural(len(risks), 'finding')}." if risks else "A rebuild would lose nothing.")
    if risks:
        click.get_current_context().exit(1)


def _show(risks: "list[Risk]") -> None:
    """Findings of one kind that one command fixes."""
    say(styled(risks[0].kind, fg="yellow", bold=True))
    for risk in risks[:_MOST_SHOWN]:
        say("  ", styled(risk.path, bold=True), f": {risk.reason}")
        for detail in risk.details[:_MOST_SHOWN]:
            say(styled(f"    {shorten(detail, 100)}", dim=True))
        _show_rest(len(risk.details), "    ")
    _show_rest(len(risks), "  ")
    say("  fix: ", styled(risks[0].fix, fg="cyan"))
    if risks[0].otherwise:
        say("  or:  ", styled(risks[0].otherwise, fg="cyan"))
    say()


def _show_rest(count: int, indent: str) -> None:
    if count > _MOST_SHOWN:
        say(styled(f"{indent}and {count - _MOST_SHOWN} more; --format json lists all", dim=True))
