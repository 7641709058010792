"""Results kept by content. A cache may be deleted or damaged with no effect but time."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from reconcile_tui import __version__
from reconcile_tui.documents.text import digest
from reconcile_tui.workspace.files import write_atomically
from reconcile_tui.workspace.places import cache_folder

Remember = Callable[[str, Callable[[], Any]], Any]
_CHECKSUM_LENGTH = 32


def read_cache(kind: str, key: str) -> Any:
    """The JSON value stored under `key`, or None."""
    with suppress(OSError, ValueError):
        data = (cache_folder() / kind / _file_name(key)).read_bytes()
        checksum, body = data[:_CHECKSUM_LENGTH], data[_CHECKSUM_LENGTH:]
        if checksum == _checksum(key, body):
            return json.loads(body)
    return None


def write_cache(kind: str, key: str, value: Any) -> None:
    body = json.dumps(value, separators=(",", ":")).encode()
    with suppress(OSError):
        write_atomically(cache_folder() / kind / _file_name(key), _checksum(key, body) + body)


@contextmanager
def memoised(kind: str, key: str) -> Iterator[Remember]:
    """Many small JSON results in one cache file. Those that were not asked for again are dropped."""
    stored = read_cache(kind, key) or {}
    used: dict[str, Any] = {}

    def remember(name: str, compute: Callable[[], Any]) -> Any:
        if name not in used:
            used[name] = stored[name] if name in stored else compute()
        return used[name]

    yield remember
    if used.keys() - stored.keys():
        write_cache(kind, key, used)


def _file_name(key: str) -> str:
    return digest(__version__, key, length=32)


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(_file_name(key).encode() + body).digest()
