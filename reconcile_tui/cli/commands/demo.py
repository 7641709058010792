import click

from reconcile_tui.cli.options import given_flags, judge_options, user_option
from reconcile_tui.cli.output import has_terminal, note, say


@click.command("demo")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path())
@click.option("--no-ui", is_flag=True, help="Only build the copy, and print its path.")
@judge_options
@user_option
def command(folder: str | None, no_ui: bool) -> None:
    """Open the app on a throwaway copy of the sample, with git history and a local remote.

    DIR must be new or empty. Without it, the copy is made in a temporary folder.
    """
    from pathlib import Path

    from reconcile_tui.cli.options import current_workspace
    from reconcile_tui.operations.demo import build_demo

    root = build_demo(folder and Path(given_flags().get("folder", "."), Path(folder).expanduser()))
    if no_ui or not has_terminal():
        say(str(root))
        if not no_ui:
            note("The app needs a terminal. Open this folder in one, or run `reconcile check` in it.")
        return
    from reconcile_tui.cli.commands.review import open_app

    open_app(current_workspace(str(root)))
    note(f"The demo is in {root}. Try `reconcile log` there, and delete it when you are done.")
