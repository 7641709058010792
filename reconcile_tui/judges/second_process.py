"""Share many lines with a second Python process. If it fails in any way, this one judges them all.

It is a plain subprocess. A fork is unsafe beside the app's threads and missing on Windows, and
multiprocessing would run the main module of a program that uses the API a second time.
"""

import gc
import json
import os
import pickle
import subprocess
import sys
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile
from typing import IO

from reconcile_tui.judges.verdict_rows import judged_rows
from reconcile_tui.model import Line, Rule
from reconcile_tui.workspace.edition import edition
from reconcile_tui.workspace.rows import Row

FEWEST_LINES = 1000  # with fewer, starting it costs as much as it saves
_ITS_SHARE = 0.47  # it starts later


def shared_rows(lines: Sequence[Line], rules: Sequence[Rule]) -> Generator[Row | None, None, None]:
    """As `judged_rows`."""
    split = len(lines) - int(len(lines) * _ITS_SHARE)
    with ExitStack() as stack:
        started = _start(stack, lines[split:], rules) if _is_worth_it(len(lines)) else None
        if not started:
            yield from judged_rows(lines, rules)
            return
        yield from judged_rows(lines[:split], rules)
        yield from _answer(*started) or judged_rows(lines[split:], rules)


def _is_worth_it(lines: int) -> bool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    is_python = bool(sys.executable) and not hasattr(sys, "frozen")
    return lines >= FEWEST_LINES and cores > 1 and is_python


def _start(
    stack: ExitStack, lines: Sequence[Line], rules: Sequence[Rule]
) -> tuple["subprocess.Popen[bytes]", IO[bytes]] | None:
    with suppress(OSError), TemporaryFile() as request:
        pickle.dump((lines, rules), request)
        request.seek(0)
        answer = stack.enter_context(TemporaryFile())  # noqa: SIM115
        command = sys.executable, "-P", "-m", __name__  # -P: no module is imported from the workspace
        process = subprocess.Popen(command, stdin=request, stdout=answer, stderr=subprocess.DEVNULL)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process, answer
    return None


def _answer(process: "subprocess.Popen[bytes]", answer: IO[bytes]) -> list[Row | None] | None:
    process.wait()
    with suppress(OSError, ValueError):
        answer.seek(0)
        its_edition, *rows = json.load(answer)
        if its_edition == edition():
            return list(rows)
    return None


if __name__ == "__main__":
    gc.disable()
    sys.stdout.write(json.dumps([edition(), *judged_rows(*pickle.load(sys.stdin.buffer))]))
    gc.freeze()
