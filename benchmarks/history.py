"""Write a whole git history at once."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

# A commit's message, and the new text of each file that it changes. None deletes the file.
Snapshot = tuple[str, Mapping[str, str | None]]
_FIRST_COMMIT = 1_735_732_800  # fixed, so that equal histories get equal hashes
_SECONDS_APART = 3 * 3600


def environment(home: Path) -> dict[str, str]:
    """For a process that must see none of the user's settings, memos or caches."""
    ours = ("GIT_", "XDG_", "RECONCILE_", "CLAUDE_", "CODEX_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | dict.fromkeys(("HOME", "USERPROFILE", "RECONCILE_HOME"), str(home))


def git(root: Path, *arguments: str, stdin: bytes = b"") -> None:
    subprocess.run(["git", *arguments], cwd=root, env=environment(root), input=stdin, check=True)


def create_repository(root: Path, snapshots: Iterable[Snapshot]) -> None:
    root.mkdir(parents=True, exist_ok=True)
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "config", "user.name", "Benchmark")
    git(root, "config", "user.email", "benchmark@example.com")
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=root, env=environment(root), stdin=subprocess.PIPE) as process:
        assert process.stdin
        for number, (message, files) in enumerate(snapshots):
            time = _FIRST_COMMIT + number * _SECONDS_APART
            header = f"commit refs/heads/main\ncommitter Benchmark <benchmark@example.com> {time} +0000\n"
            process.stdin.write(header.encode() + _data(message))
            for path, text in files.items():
                if text is None:
                    process.stdin.write(f"D {path}\n".encode())
                else:
                    process.stdin.write(f"M 100644 inline {path}\n".encode() + _data(text))
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    git(root, "reset", "--quiet", "--hard")


def _data(text: str) -> bytes:
    data = text.encode()
    return b"data %d\n%b\n" % (len(data), data)
