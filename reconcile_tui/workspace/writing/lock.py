"""One writer at a time. The system frees the lock of a process that dies, so it is never stale."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reconcile_tui.errors import ReconcileError

COMMITTING = "RECONCILE_COMMITTING"  # set for the hooks that our own commits run
PATIENCE = 300.0  # seconds


class BusyError(ReconcileError):
    """Another command holds the lock."""


class _Held(threading.local):
    def __init__(self) -> None:
        self.folders: set[Path] = set()


_held = _Held()


def inside_our_commit() -> bool:
    """True in a hook that we started: the lock's holder is waiting for it."""
    return os.environ.get(COMMITTING) == "1" and os.environ.get(f"{COMMITTING}_PID") != str(os.getpid())


@contextmanager
def hold(state: Path, *, wait: bool = True) -> Iterator[bool]:
    """Take the lock in the folder `state`. Yields False if this thread held it already."""
    if state in _held.folders:
        yield False
        return
    from filelock import FileLock, Timeout  # slow to import

    state.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state / "lock")
    try:
        lock.acquire(timeout=PATIENCE if wait and not inside_our_commit() else 0, poll_interval=0.02)
    except Timeout:
        fix = "Wait for it to end, then retry."
        if inside_our_commit():
            fix = f"Have the git hook skip this command when {COMMITTING} is set."
        raise BusyError("another reconcile command is writing to this workspace.", fix) from None
    _held.folders.add(state)
    try:
        yield True
    finally:
        _held.folders.discard(state)
        lock.release()
