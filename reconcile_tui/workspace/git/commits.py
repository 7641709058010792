"""Commits of named paths, through the user's hooks and signing, and putting the index right afterwards."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from reconcile_tui.errors import ReconcileError
from reconcile_tui.workspace.git.repository import Git, GitError, literal
from reconcile_tui.workspace.writing.lock import COMMITTING

INDEX_PATIENCE = 10.0  # seconds
_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@dataclass(frozen=True, slots=True)
class Start:
    """A repository as it stood before a commit: enough to tell whether the commit landed, and to undo it."""

    head: str | None
    branch: str | None
    index: dict[str, str]  # each path of the commit, to its index entry; empty if it has none
    witness: str  # a path that the commit changes


def has_identity(git: Git) -> bool:
    return all(git.ask("var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER"))


def refuse_unless_ready(git: Git) -> None:
    for marker, operation in _UNDER_WAY.items():
        if (git.git_dir / marker).exists():
            fix = f"Finish it, or run `git {operation} --abort`, then retry."
            raise ReconcileError(f"a git {operation} is in progress, so nothing can be committed.", fix)
    index = Path(os.environ.get("GIT_INDEX_FILE", ""))
    if index.suffix == ".lock" and index.parent.resolve() == git.git_dir.resolve():
        problem = "this runs in the hook of a commit that is under way, so nothing can be committed."
        raise ReconcileError(problem, "Run it from the post-commit hook, or with --no-commit.")
    if not has_identity(git):
        fix = 'Run `git config user.name "Your Name"` and `git config user.email you@example.com`.'
        raise ReconcileError("git does not know who you are, so nothing can be committed.", fix)


def untracked(git: Git, folder: Path) -> list[Path]:
    """The files under `folder` that HEAD does not hold, ignored ones included."""
    where = literal([git.relative(folder) or "."])
    paths = git.paths("ls-files", "-z", "--others", *where)
    paths += git.paths("diff", "-z", "--cached", "--name-only", "--no-renames", "--diff-filter=A", *where)
    return [git.top / path for path in paths if (git.top / path).is_file()]


def start_of(git: Git, paths: Sequence[str]) -> Start:
    """The last of `paths` is the witness."""
    entries = _entries(git, paths)
    index = {path: entries.get(path, "") for path in paths}
    return Start(git.resolve(), git.ask("symbolic-ref", "--quiet", "HEAD"), index, paths[-1])


def commit(git: Git, start: Start, message: str) -> str | None:
    """Commit the paths of `start` as they are on disk, and nothing else that is staged."""
    paths = [path for path, entry in start.index.items() if entry or (git.top / path).exists()]
    if not paths:
        return None
    if new := [path for path in paths if not start.index[path]]:
        _with_index(git, "add", "--intent-to-add", "--force", *literal(new))
    options = ("--quiet", "--only", "--cleanup=whitespace", "--file=-")
    with _announced():
        _with_index(git, "commit", *options, *literal(paths), stdin=message.encode())
    return git.resolve()


def landed(git: Git, start: Start) -> str | None:
    """The commit that was made since `start`, if there is one."""
    tips = [tip for name in ("HEAD", start.branch) if name and (tip := git.resolve(name))]
    if all(tip == start.head for tip in tips):
        return None
    since = [f"^{start.head}"] if start.head else []
    return git.ask("rev-list", "--max-count=1", *tips, *since, *literal([start.witness])) or None


def restore_index(git: Git, start: Start) -> None:
    """A commit that fails leaves the index alone, so only the paths that we announced are taken out."""
    if new := list(_entries(git, [path for path, entry in start.index.items() if not entry])):
        _with_index(git, "update-index", "--force-remove", "--", *new)


def catch_up_index(git: Git, start: Start) -> None:
    """Git moves the branch before it writes the index, and may have been killed in between."""
    entries = _entries(git, list(start.index))
    if behind := [path for path, entry in start.index.items() if entry in ("", entries.get(path))]:
        _with_index(git, "reset", "--quiet", "HEAD", *literal(behind))


def take_back(git: Git, start: Start) -> None:
    """Drop the commit that was made since `start`. Only for the private repository, which is ours."""
    if (made := landed(git, start)) and made == git.resolve() and git.resolve(f"{made}^") == start.head:
        git.run("update-ref", *(("HEAD", start.head) if start.head else ("-d", "HEAD")), made)
        _with_index(git, "read-tree", start.head or "--empty")


def await_index(git: Git) -> None:
    """Wait for whoever holds git's index, such as a commit that outlived us. Clear up after a dead one."""
    lock = git.git_dir / "index.lock"
    deadline = time.monotonic() + INDEX_PATIENCE
    while lock.exists():
        if dead := _dead_commit(git):
            for file in (*_ref_locks(git, dead), lock, dead):
                file.unlink(missing_ok=True)
        elif time.monotonic() > deadline:
            fix = "Wait for it to end, or delete this file if no git is running. Then retry."
            raise ReconcileError("another git command holds the index.", fix, path=str(lock))
        else:
            time.sleep(0.05)


def _dead_commit(git: Git) -> Path | None:
    """`git commit --only` takes index.lock, then a second lock that bears its process id."""
    with suppress(OSError, ValueError):
        taken = (git.git_dir / "index.lock").stat().st_mtime_ns
        for file in git.git_dir.glob("next-index-*.lock"):
            if file.stat().st_mtime_ns >= taken and not _is_alive(int(file.stem.rpartition("-")[2])):
                return file
    return None


def _ref_locks(git: Git, dead: Path) -> list[Path]:
    """Those that the dead commit took, after its index, to move the branch."""
    names = filter(None, ("HEAD", git.ask("symbolic-ref", "--quiet", "HEAD")))
    files = [git.top / f"{git.text('rev-parse', '--git-path', name)}.lock" for name in names]
    return [file for file in files if file.exists() and file.stat().st_mtime_ns >= dead.stat().st_mtime_ns]


def _is_alive(pid: int) -> bool:
    if os.name != "posix":
        return True  # signal 0 would end the process, so the user is asked
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    try:
        os.kill(pid, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def _with_index(git: Git, *arguments: str, stdin: bytes = b"") -> None:
    for last_try in (False, False, True):
        await_index(git)
        try:
            git.run(*arguments, stdin=stdin)
        except GitError as error:
            if last_try or "index.lock" not in error.output:
                raise
        else:
            return


def _entries(git: Git, paths: Sequence[str]) -> dict[str, str]:
    rows = git.paths("ls-files", "-z", "--stage", *literal(paths)) if paths else []
    return {path: entry for entry, _, path in (row.partition("\t") for row in rows)}


@contextmanager
def _announced() -> Iterator[None]:
    ours = {COMMITTING: "1", f"{COMMITTING}_PID": str(os.getpid())}
    earlier = {name: os.environ[name] for name in ours if name in os.environ}
    os.environ.update(ours)
    try:
        yield
    finally:
        for name in ours:
            os.environ.pop(name, None)
        os.environ.update(earlier)
