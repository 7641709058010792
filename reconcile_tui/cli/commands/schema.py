"""`reconcile schema`."""

import click

from reconcile_tui.cli.output import say_json


@click.command("schema")
@click.argument("name", type=click.Choice(["runbook", "config", "block", "plan", "check"]))
def command(name: str) -> None:
    """Print the JSON Schema of a YAML runbook, the config, a block, a plan, or the output of `check`."""
    from reconcile_tui.operations.schemas import schema

    say_json(schema(name))
