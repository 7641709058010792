"""`reconcile check`."""

import click

from reconcile_tui.cli.options import current_workspace, format_option, judge_options, workspace_options
from reconcile_tui.cli.output import say_json, warn
from reconcile_tui.cli.progress import progress_bar


@click.command("check")
@workspace_options
@judge_options
@format_option()
@click.pass_context
def command(context: click.Context, output: str) -> None:
    """List the findings, and exit 1 if there are any. Changes nothing."""
    from reconcile_tui.cli.findings_text import say_report
    from reconcile_tui.operations.check import check
    from reconcile_tui.operations.check_json import report_json

    with progress_bar() as progress:
        report = check(current_workspace(), progress)
    warn(report.warnings)
    if output == "json":
        say_json(report_json(report))
    else:
        say_report(report)
    context.exit(1 if report.findings else 0)
