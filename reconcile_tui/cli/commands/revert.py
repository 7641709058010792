"""`reconcile revert`."""

import click

from reconcile_tui.cli.options import current_workspace, format_option, user_option, workspace_options
from reconcile_tui.cli.output import say, say_json, warn


@click.command("revert")
@click.argument("block")
@click.option("--reason", metavar="TEXT", default="", help="Why. It goes into the block.")
@click.option("--dry-run", is_flag=True, help="Show the diff and change nothing.")
@click.option("--no-commit", is_flag=True, help="Write the files and the block without committing.")
@click.option("--push", "pushing", is_flag=True, help="Push the commit, never by force.")
@format_option()
@workspace_options
@user_option
def command(block: str, reason: str, dry_run: bool, no_commit: bool, pushing: bool, output: str) -> None:
    """Bring back what BLOCK removed, as a new block. BLOCK is a hash from `reconcile log`."""
    from reconcile_tui.operations.revert import revert
    from reconcile_tui.workspace.push import push_branch

    if pushing and (dry_run or no_commit):
        raise click.UsageError("--push needs a commit, so it cannot be used with --dry-run or --no-commit.")
    workspace = current_workspace()
    result = revert(workspace, block, reason=reason, dry_run=dry_run, commit=not no_commit)
    made, target = result.recorded, result.target.hash
    warn(result.warnings)
    if output == "json":
        recorded = {"block": made and made.block.hash, "commit": made and made.commit}
        shown = {"dry_run": dry_run, "diff": result.diff, "warnings": result.warnings}
        say_json({"schema": 1, "reverts": target, **recorded, **shown})
    else:
        if result.diff:
            say(result.diff.rstrip("\n"))
        if made:
            commit = f", commit {made.commit[:8]}" if made.commit else ""
            say(f"Reverted block {target[:12]}: block {made.block.hash[:12]}{commit}.")
        else:
            say(f"This would revert block {target[:12]}. Nothing was changed.")
    if pushing:
        say(f"Pushed to {push_branch(workspace)}.", err=output == "json")
