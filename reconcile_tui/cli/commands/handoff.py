"""`reconcile handoff`."""

import click

from reconcile_tui.cli.options import current_workspace, format_option, judge_options, workspace_options
from reconcile_tui.cli.output import say, say_json, warn

query_option = click.option(
    "--query", default="", metavar="WORDS", help="Only the lines that bear on these words."
)
budget_option = click.option(
    "--budget", type=click.IntRange(1), metavar="CHARS", help="The packet's greatest length."
)


@click.command("handoff")
@query_option
@budget_option
@workspace_options
@judge_options
@format_option()
def command(query: str, budget: int | None, output: str) -> None:
    """Print the packet for the next worker: the runbook's version and changes, and the healthy memo lines."""
    from reconcile_tui.operations.workers.handoff import handoff

    packet = handoff(current_workspace(), query=query, budget=budget)
    warn(packet.warnings)
    if output == "json":
        say_json(packet.as_json())
    else:
        say(packet.text.removesuffix("\n"))
