"""A progress bar on stderr, shown only on a terminal and only once the work turns out to be slow."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from reconcile_tui.documents.text import visible
from reconcile_tui.model import Progress

if TYPE_CHECKING:
    from rich import progress

_PATIENCE = 0.7  # seconds


@contextmanager
def progress_bar() -> Iterator[Progress]:
    started = time.monotonic()
    with ExitStack() as stack:

        @cache
        def bar() -> "tuple[progress.Progress, progress.TaskID]":
            from rich import progress
            from rich.console import Console

            columns = (
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
            )
            shown = stack.enter_context(
                progress.Progress(*columns, console=Console(stderr=True), transient=True)
            )
            return shown, shown.add_task("")

        def advance(label: str, done: int, total: int) -> None:
            if sys.stderr.isatty() and time.monotonic() - started > _PATIENCE:
                shown, task = bar()
                shown.update(task, description=visible(label), completed=done, total=total or None)

        yield advance
