"""`reconcile stamp`."""

import click

from reconcile_tui.cli.committing import dry_run_option
from reconcile_tui.cli.options import current_workspace, format_option, workspace_options
from reconcile_tui.cli.output import say, say_diff, say_json, warn
from reconcile_tui.documents.text import plural


@click.command("stamp")
@dry_run_option
@workspace_options
@format_option()
def command(dry_run: bool, output: str) -> None:
    """Write the inferred stamp on each line that has none and that git can date. Makes no commit."""
    from reconcile_tui.operations.stamp import plan_stamps, stamp

    result = (plan_stamps if dry_run else stamp)(current_workspace())
    files = [change.source.path for change in result.draft.changes()]
    warn(result.warnings)
    if output == "json":
        say_json({"stamped": len(result.lines), "undated": result.undated, "files": files})
        return
    if dry_run:
        say_diff(result.draft.diff())
    if files:
        done = f"{plural(len(result.lines), 'line')} in {plural(len(files), 'file')}"
        say(f"Would stamp {done}." if dry_run else f"Stamped {done}. Commit them with `reconcile save`.")
    else:
        say("No line to stamp.")
    if result.undated:
        say(f"Left {plural(result.undated, 'line')} that git cannot date.")
