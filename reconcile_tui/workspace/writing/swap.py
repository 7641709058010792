"""Replace a file that an agent may be writing to, and lose nothing that it writes."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from reconcile_tui.errors import ReconcileError
from reconcile_tui.workspace.files import write_atomically

_PAUSE = 0.05  # seconds
_PAUSES = 20


class FileChangedError(ReconcileError):
    """Someone wrote to a file after we read it. Nothing was changed: read it again and retry."""

    def __init__(self, path: str) -> None:
        super().__init__("the file changed while it was being written.", "Retry.", path=path)


@contextmanager
def swapped(path: str, file: Path, expected: bytes | None, staged: Path | None) -> Iterator[None]:
    """Put `staged` in the place of `file` if that still holds `expected`. None stands for no file.

    An agent that opened the old file before the swap goes on writing to it. So the old file is kept open
    until the block ends, and what it gained is carried over.
    """
    with ExitStack() as stack:
        old = stack.enter_context(file.open("rb", buffering=0)) if file.exists() else None
        if (old.read() if old else None) != expected:
            raise FileChangedError(path)
        if old and os.name == "nt":  # Windows refuses to replace a file that anyone has open
            old.close()
            old = None
        if staged is None:
            file.unlink(missing_ok=True)
        elif expected is None:
            _create(path, file, staged)
        else:
            staged.replace(file)
        seen = _carry_over(old, expected or b"", file) if old else b""
        if old and not seen.startswith(expected or b""):
            raise FileChangedError(path)
        try:
            yield
        finally:
            if old:
                _carry_over(old, seen, file)


def _create(path: str, file: Path, staged: Path) -> None:
    try:
        os.link(staged, file)  # unlike a rename, this fails if someone else has just made the file
    except FileExistsError:
        raise FileChangedError(path) from None
    except OSError:  # the file system has no hard links
        staged.replace(file)
    staged.unlink(missing_ok=True)


def _content(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read()


def _carry_over(old: IO[bytes], seen: bytes, file: Path) -> bytes:
    """Repeat on `file` what was done to the old one since it held `seen`. Returns what that holds now."""
    now = _content(old)
    if not now.startswith(seen):
        for _ in range(_PAUSES):  # a rewrite empties the file first, and may not be over
            time.sleep(_PAUSE)
            earlier, now = now, _content(old)
            if now and now == earlier:
                break
        write_atomically(file, now)
    elif len(now) > len(seen):
        with file.open("ab") as stream:
            stream.write(now[len(seen) :])
    return now
