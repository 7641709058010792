"""`reconcile verify`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from reconcile_tui.cli.committing import no_commit_option, recorded_json
from reconcile_tui.cli.options import current_workspace, format_option, user_option, workspace_options
from reconcile_tui.cli.output import say, say_json, styled, warn
from reconcile_tui.documents.text import plural
from reconcile_tui.model import SHORT

if TYPE_CHECKING:
    from reconcile_tui.operations.verify import Verification

chain_option = click.option(
    "--chain",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Read this copy of the chain folder, and nothing else.",
)


@click.command("verify")
@click.option("--expect", metavar="HASH", multiple=True, help="A block that must be there. Repeatable.")
@click.option("--accept", "accepted", metavar="HASH", help="Record the damage to this block as honest.")
@click.option("--reason", metavar="TEXT", default="", help="Why, for --accept.")
@no_commit_option
@chain_option
@format_option()
@workspace_options
@user_option
def command(
    expect: tuple[str, ...],
    accepted: str | None,
    reason: str,
    no_commit: bool,
    chain: Path | None,
    output: str,
) -> None:
    """Check that no block was edited, removed, reordered or moved to another user.

    Exits 1 if one was. The chain shows tampering; it does not prevent it.
    """
    from reconcile_tui.operations.verify import accept, verification_json, verify, verify_copy

    if chain and accepted:
        raise click.UsageError("--accept writes to a workspace, so it cannot be used with --chain.")
    if reason and not accepted:
        raise click.UsageError("--reason goes with --accept HASH.")
    recorded = None
    if chain:
        result = verify_copy(chain, expect)
    else:
        workspace = current_workspace()
        if accepted:
            recorded = accept(workspace, accepted, reason, commit=not no_commit)
            warn(recorded.warnings)
        result = verify(workspace, expect)
    warn(result.warnings)
    if output == "json":
        made = recorded and recorded_json(recorded)
        say_json(verification_json(result) | {"recorded": made})
    else:
        if recorded:
            say(f"Recorded block {recorded.block.short}.")
        _show(result)
    click.get_current_context().exit(0 if result.ok else 1)


def _show(result: "Verification") -> None:
    for problem in result.problems:
        say(styled(f"{problem.kind}: ", fg="red", bold=True), problem.message)
    for problem in result.accepted:
        say(styled(f"accepted: block {problem.block[:SHORT]}, {problem.kind}: {problem.accepted}", dim=True))
    if not result.ok:
        say(f"The chain is broken: {plural(len(result.problems), 'problem')}. Restore the files from git.")
        say(f"If it was honest: reconcile verify --accept {result.problems[0].block[:SHORT]} --reason TEXT")
        return
    say(styled("The chain verifies: ", fg="green", bold=True), f"{plural(result.blocks, 'block')}.")
    for user, heads in result.heads.items():
        say(styled(f"  {user}: {' '.join(heads)}", dim=True))
