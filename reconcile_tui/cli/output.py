"""Results on stdout; warnings and progress on stderr. Text from files never reaches a terminal raw."""

import json
import sys
from collections.abc import Iterable
from typing import Any

import click

from reconcile_tui.documents.text import visible


def styled(text: str, **style: Any) -> "Styled":
    return Styled(click.style(visible(text), **style))


class Styled(str):
    """Text that was made safe, then coloured."""


def say(*parts: str, err: bool = False) -> None:
    """One line. Colour is dropped where it is not wanted."""
    click.echo(joined(*parts), err=err)


def joined(*parts: str) -> Styled:
    return Styled("".join([part if isinstance(part, Styled) else visible(part) for part in parts]))


def note(*parts: str) -> None:
    say(*parts, err=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(styled("warning: ", fg="yellow", bold=True), warning)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def say_diff(diff: str) -> None:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    for line in diff.split("\n")[:-1]:
        say(styled(line, fg=colours.get(line[:1])))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
