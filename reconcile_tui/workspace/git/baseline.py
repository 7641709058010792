"""What a change is measured against: a merge base, or the last commit under what is staged."""

import os
from dataclasses import replace
from pathlib import Path

from reconcile_tui.documents.text import Document, decode, shorten
from reconcile_tui.errors import ReconcileError
from reconcile_tui.workspace.git.repository import Git, literal
from reconcile_tui.workspace.places import CHAIN
from reconcile_tui.workspace.workspace import Workspace

_DEEPEN = "Run `git fetch --unshallow` (in GitHub Actions, give actions/checkout `fetch-depth: 0`)."


def repository(workspace: Workspace, flag: str) -> Git:
    """With the index that a running `git commit -a` or `git commit PATH` has made for itself."""
    if not (git := workspace.git):
        problem = f"{flag} needs git, and this folder is not in a repository."
        raise ReconcileError(problem, f"Leave out {flag}.", path=str(workspace.root))
    index = (git.top / os.environ.get("GIT_INDEX_FILE", "")).resolve()
    return replace(git, index=index) if index.parent == git.git_dir.resolve() and index.is_file() else git


def merge_base(git: Git, ref: str) -> str:
    """Where this branch left `ref`, so that what `ref` did since then is not laid at its door."""
    commit, name = git.resolve(ref), shorten(ref)
    if not commit and git.shallow:
        fix = f"{_DEEPEN} For another branch, run `git remote set-branches origin '*'` first."
        raise ReconcileError(f"this shallow clone has no commit {name!r}.", fix)
    if not commit:
        fix = "Name a branch, tag or commit, such as origin/main, and fetch it first."
        raise ReconcileError(f"git knows no commit {name!r}.", fix)
    if base := git.ask("merge-base", commit, "HEAD"):
        return base
    if git.shallow:
        raise ReconcileError(f"this shallow clone ends before HEAD and {name!r} meet.", _DEEPEN)
    raise ReconcileError(f"HEAD and {name!r} share no history.", "Name the branch that this one came from.")


def commit_parents(git: Git) -> list[str]:
    """Those of the commit that is about to be made: none at first, two in a merge."""
    return [commit for name in ("HEAD", "MERGE_HEAD") if (commit := git.resolve(name))]


def staged_documents(workspace: Workspace, git: Git) -> dict[str, Document | None]:
    """Each shared file as the index has it; None if it is not there."""
    return _documents(git, {path: f":0:{name}" for path, name in workspace.git_names.items()})


def renamed_documents(
    workspace: Workspace, git: Git, base: str, *, staged: bool
) -> dict[str, Document | None]:
    """Each file that had another name at `base`, as it read there."""
    tokens = git.compared(
        "diff-index", "-z", "-M", "--name-status", "--diff-filter=R", *["--cached"] * staged, base, "--"
    )
    former = dict(zip(tokens[2::3], tokens[1::3], strict=True))
    names = workspace.git_names
    return _documents(git, {path: f"{base}:{former[name]}" for path, name in names.items() if name in former})


def stages_a_removal(git: Git, base: str) -> bool:
    return bool(git.compared("diff-index", "-z", "--cached", "--name-only", "--diff-filter=D", base, "--"))


def block_names_at(workspace: Workspace, git: Git, commit: str) -> set[str]:
    """The short hash of each block that the commit holds."""
    folder = git.relative(workspace.root / CHAIN) or CHAIN
    paths = git.paths("ls-tree", "-r", "-z", "--name-only", commit, *literal([folder]))
    return {Path(path).stem.rpartition("-")[2] for path in paths}


def _documents(git: Git, objects: dict[str, str]) -> dict[str, Document | None]:
    pairs = zip(objects, git.blobs(objects.values()), strict=True)
    return {path: None if data is None else decode(path, data) for path, data in pairs}
