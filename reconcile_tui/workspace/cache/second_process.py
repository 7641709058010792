"""Have a second Python process do part of the work. Whatever it fails to do, the caller does itself.

It is a plain subprocess. A fork is unsafe beside the app's threads and missing on Windows, and
multiprocessing would run the main module of a program that uses the API a second time.
"""

import gc
import json
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

from reconcile_tui.workspace.cache.edition import edition


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def has_second_core() -> bool:
    return cores() > 1 and bool(sys.executable) and not hasattr(sys, "frozen")


@contextmanager
def started(work: Callable[..., Iterable[Any]], *arguments: Any) -> Iterator[Callable[[], list[Any]]]:
    """Gives a function that waits for the JSON values that `work` yields; there are none if it failed.

    The process does not outlive the block.
    """
    with ExitStack() as stack:
        wait: Callable[[], list[Any]] = list
        with suppress(OSError), TemporaryFile() as request:
            pickle.dump((work, arguments), request)
            request.seek(0)
            answer = stack.enter_context(TemporaryFile())
            command = sys.executable, "-P", "-m", __name__  # -P: no module is imported from the workspace
            process = subprocess.Popen(command, stdin=request, stdout=answer, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            wait = partial(_values, process, answer)
        yield wait


def _values(process: "subprocess.Popen[bytes]", answer: IO[bytes]) -> list[Any]:
    process.wait()
    with suppress(OSError, ValueError):
        answer.seek(0)
        its_edition, *values = json.load(answer)
        if its_edition == edition():
            return list(values)
    return []


def _serve() -> None:
    gc.set_threshold(50_000, 20)
    work, arguments = pickle.load(sys.stdin.buffer)
    sys.stdout.write(json.dumps([edition(), *work(*arguments)]))
    gc.freeze()


if __name__ == "__main__":
    _serve()
