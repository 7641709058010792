"""`reconcile completion`."""

import click


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    \b
    bash  eval "$(reconcile completion bash)"   in ~/.bashrc
    zsh   eval "$(reconcile completion zsh)"    in ~/.zshrc
    fish  reconcile completion fish | source    in ~/.config/fish/config.fish
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(context.find_root().command, {}, "reconcile", "_RECONCILE_COMPLETE").source())
