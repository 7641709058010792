"""A chain folder on disk: its files, its blocks, and summaries of them that are cached."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reconcile_tui.chain.blocks import FILE_NAME, BlockError, parse
from reconcile_tui.documents.text import digest
from reconcile_tui.model import Block
from reconcile_tui.workspace.cache import read_cache, write_cache

_MAX_BYTES = 256 * 1024 * 1024


def block_files(folder: Path) -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    """Each user's folder name with each JSON file in it. Links are not followed."""
    for user in _entries(folder):
        if user.is_dir(follow_symlinks=False):
            for entry in _entries(user.path):
                if entry.name.endswith(".json") and entry.is_file(follow_symlinks=False):
                    yield user.name, entry


def _entries(folder: Path | str) -> list["os.DirEntry[str]"]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if entry.name[0] != "."]
    except (FileNotFoundError, NotADirectoryError):
        return []


def read_block(file: str) -> Block:
    try:
        with open(file, "rb", buffering=0) as stream:  # noqa: PTH123 (a Path for each of many files is slow)
            if os.fstat(stream.fileno()).st_size > _MAX_BYTES:
                raise BlockError("is too large to be a block")
            return parse(stream.readall())
    except OSError as error:
        raise BlockError(f"cannot be read ({error.strerror})") from None


def blocks_in(folder: Path) -> list[Block]:
    """Every block that can be read, once each and in no order. `verify` reports the rest."""
    return list(
        {block.hash: block for block in _readable([entry for _, entry in block_files(folder)])}.values()
    )


def _readable(entries: list["os.DirEntry[str]"]) -> Iterator[Block]:
    for entry in sorted(entries, key=lambda entry: entry.path):
        if FILE_NAME.fullmatch(entry.name):
            with suppress(BlockError):
                yield read_block(entry.path)


def summaries(folder: Path, kind: str, summarise: Callable[[list[Block]], Any]) -> Iterator[tuple[str, Any]]:
    """Each user's folder name with `summarise` (which gives JSON) of each run of a hundred blocks in it.

    A run is read again only when the names, sizes or times of its files change; a name holds its hash.
    """
    runs: defaultdict[tuple[str, str], list[os.DirEntry[str]]] = defaultdict(list)
    for user, entry in block_files(folder):
        runs[user, entry.name.partition("-")[0][:-2]].append(entry)
    for (user, run), entries in sorted(runs.items(), key=lambda pair: pair[0]):
        key, state = f"{folder}/{user}/{run}", _state(entries)
        cached = read_cache(kind, key)
        if not (state and cached and cached[0] == state):
            cached = [state, summarise(list(_readable(entries)))]
            write_cache(kind, key, cached)
        yield user, cached[1]


def _state(entries: list["os.DirEntry[str]"]) -> str | None:
    try:
        total = sum((stat := entry.stat()).st_size + stat.st_mtime_ns + stat.st_ctime_ns for entry in entries)
    except FileNotFoundError:  # a writer has just taken its block back
        return None
    return digest(str(total), *sorted(entry.name for entry in entries), length=32)


def heads(folder: Path) -> dict[str, dict[str, int]]:
    """For each user's folder, the hash and number of each block that no other follows."""
    tips: defaultdict[str, dict[str, int]] = defaultdict(dict)
    followed: set[str] = set()
    for user, (ends, earlier) in summaries(folder, "chain-ends", _ends):
        tips[user] |= ends
        followed.update(earlier)
    return {user: {tip: n for tip, n in ends.items() if tip not in followed} for user, ends in tips.items()}


def _ends(blocks: list[Block]) -> tuple[dict[str, int], list[str]]:
    here = {block.hash: block.n for block in blocks}
    followed = {earlier for block in blocks for earlier in block.prev}
    return {tip: n for tip, n in here.items() if tip not in followed}, sorted(followed - here.keys())
