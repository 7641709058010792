"""`reconcile why`."""

import click

from reconcile_tui.cli.options import current_workspace, format_option, judge_options, workspace_options
from reconcile_tui.cli.output import say_json, warn
from reconcile_tui.cli.progress import progress_bar


@click.command("why")
@click.argument("thing", nargs=-1, required=True)
@workspace_options
@judge_options
@format_option("mermaid")
def command(thing: tuple[str, ...], output: str) -> None:
    """Show who wrote a line, what it leans on, who removed it and why, and whether it came back.

    THING is the id of a finding, a line or a changelog entry, PATH:LINE, a rule as '#RULE', a file, or
    some words of a line. Lines and rules that are gone can be named too.
    """
    from reconcile_tui.cli.why_formats import mermaid, node_json, say_tree
    from reconcile_tui.operations.blocks import read_blocks
    from reconcile_tui.operations.check import check
    from reconcile_tui.operations.lookup.why import why

    workspace = current_workspace()
    with progress_bar() as progress:
        report = check(workspace, progress)
    warn(report.warnings)
    node = why(report, read_blocks(workspace, private=True), " ".join(thing))
    if output == "json":
        say_json({"schema": 1, **node_json(node)})
    elif output == "mermaid":
        click.echo(mermaid(node))
    else:
        say_tree(node)
