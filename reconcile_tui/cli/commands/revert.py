"""`reconcile revert`."""

import click

from reconcile_tui.cli.committing import (
    dry_run_option,
    no_commit_option,
    push_and_say,
    push_option,
    recorded_json,
    recorded_words,
    refuse_push_with,
)
from reconcile_tui.cli.options import current_workspace, format_option, user_option, workspace_options
from reconcile_tui.cli.output import say, say_diff, say_json, warn


@click.command("revert")
@click.argument("block")
@click.option("--reason", metavar="TEXT", default="", help="Why. It goes into the block.")
@dry_run_option
@no_commit_option
@push_option
@format_option()
@workspace_options
@user_option
def command(block: str, reason: str, dry_run: bool, no_commit: bool, push: bool, output: str) -> None:
    """Bring back what BLOCK removed, as a new block. BLOCK is a hash from `reconcile log`."""
    from reconcile_tui.operations.revert import revert

    if push and (dry_run or no_commit):
        refuse_push_with("--dry-run" if dry_run else "--no-commit")
    workspace = current_workspace()
    result = revert(workspace, block, reason=reason, dry_run=dry_run, commit=not no_commit)
    made, target = result.recorded, result.target
    warn(result.warnings)
    if output == "json":
        shown = {"dry_run": dry_run, "diff": result.diff, "warnings": result.warnings}
        say_json({"schema": 1, "reverts": target.hash, **recorded_json(made), **shown})
    else:
        say_diff(result.diff)
        if made:
            say(f"Reverted block {target.short}: {recorded_words(made)}.")
        else:
            say(f"This would revert block {target.short}. Nothing was changed.")
    if push:
        push_and_say(workspace, output)
