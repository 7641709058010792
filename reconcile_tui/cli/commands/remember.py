"""`reconcile remember`."""

import os
import sys
from typing import TYPE_CHECKING

import click

from reconcile_tui.cli.committing import (
    no_commit_option,
    push_and_say,
    push_option,
    recorded_json,
    recorded_words,
    refuse_push_with,
)
from reconcile_tui.cli.options import (
    current_workspace,
    format_option,
    given_flags,
    user_option,
    workspace_options,
)
from reconcile_tui.cli.output import say, say_json, warn
from reconcile_tui.errors import RefusedError

if TYPE_CHECKING:
    from reconcile_tui.operations.workers.remember import Remembered
    from reconcile_tui.workspace.workspace import Workspace

_MOST_READ = 1_000_000


@click.command("remember")
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@click.option("--worker", envvar="RECONCILE_WORKER", metavar="NAME", help="Who learned it. `run` sets this.")
@click.option("--rule", "rules", multiple=True, metavar="ID", help="A rule that it leans on. Repeatable.")
@click.option("--to", metavar="FILE", help="Which memo. Default: the most general one.")
@no_commit_option
@push_option
@workspace_options
@user_option
@format_option()
def command(
    words: tuple[str, ...],
    worker: str | None,
    rules: tuple[str, ...],
    to: str | None,
    no_commit: bool,
    push: bool,
    output: str,
) -> None:
    """Add one small stamped line to the memo, with its block and a commit. TEXT may be - for stdin.

    Raw state, a secret and a line that already lost are refused, with exit status 1.
    """
    from reconcile_tui.operations.workers.remember import Signal, remember

    if push and no_commit:
        refuse_push_with("--no-commit")
    text = (
        sys.stdin.buffer.read(_MOST_READ).decode("utf-8-sig", "replace")
        if words == ("-",)
        else " ".join(words)
    )
    workspace, run = _workspace_and_run(worker)
    try:
        result = remember(workspace, Signal(text, worker, rules, to, run), commit=not no_commit)
    except RefusedError as refusal:
        if output == "json":
            say_json({"schema": 1, "status": "refused", "reason": str(refusal)})
        raise
    warn(result.warnings)
    _show(result, output)
    if push:
        push_and_say(workspace, output)


def _workspace_and_run(worker: str | None) -> "tuple[Workspace, str | None]":
    """Inside `run`, wherever the worker has wandered, the workspace and its flags are those of `run`."""
    from reconcile_tui.workspace.workspace import open_workspace
    from reconcile_tui.workspace.writing.lives import read_life

    run, flags = os.environ.get("RECONCILE_RUN", ""), given_flags()
    workspace = current_workspace(
        None if flags.pop("folder", None) else os.environ.get("RECONCILE_WORKSPACE")
    )
    if life := read_life(workspace, run) if run else None:
        workspace = open_workspace(workspace.root, **(life.flags | flags))
    return workspace, run if life and life.worker == worker else None


def _show(result: "Remembered", output: str) -> None:
    made, place = result.recorded, f"{result.path}:{result.line}"
    if output == "json":
        line = {name: getattr(result, name) for name in ("text", "path", "line", "stamp", "warnings")}
        say_json({"schema": 1, "status": "added" if made else "duplicate", **line, **recorded_json(made)})
    elif made:
        say(f"Remembered at {place} {result.stamp}: {recorded_words(made)}.")
    else:
        say(f"Skipped a duplicate: {place} already says this.")
