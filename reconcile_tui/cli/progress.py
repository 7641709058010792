"""A progress bar on stderr, shown only on a terminal and only once the work turns out to be slow."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from reconcile_tui.documents.text import visible

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PATIENCE = 0.7  # seconds


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    started = time.monotonic()
    with ExitStack() as stack:

        @cache
        def bar() -> "tuple[Progress, TaskID]":
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
            shown = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
            return shown, shown.add_task("")

        def advance(label: str, done: int, total: int) -> None:
            if sys.stderr.isatty() and time.monotonic() - started > _PATIENCE:
                shown, task = bar()
                shown.update(task, description=visible(label), completed=done, total=total or None)

        yield advance
