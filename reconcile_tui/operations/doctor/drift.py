"""Runbooks that differ from the one that git holds: upstream, or where they are deployed."""

from collections.abc import Iterator
from pathlib import Path

from reconcile_tui.documents.runbook.reading import declared_version
from reconcile_tui.documents.text import Document, content_version, with_lf
from reconcile_tui.errors import ReconcileError
from reconcile_tui.operations.doctor.risk import Command, Risk, Shell
from reconcile_tui.workspace.files import read_document
from reconcile_tui.workspace.git import survival
from reconcile_tui.workspace.git.repository import Git
from reconcile_tui.workspace.workspace import Workspace


def behind_upstream(workspace: Workspace, git: Git, shell: Shell) -> Iterator[Risk]:
    paths = _runbooks(workspace)
    if not (paths and (upstream := survival.upstream_ahead(git))):
        return
    changed = survival.differing(git, survival.fork_point(git, upstream), upstream, paths)
    ours, theirs = (survival.committed_documents(git, changed, at) for at in ("HEAD", upstream))
    for name in changed:
        if ours.get(name) != theirs.get(name):
            reason = (
                f"{upstream} has {_version(theirs.get(name))}; this checkout has {_version(ours.get(name))}."
            )
            yield Risk("drift", paths[name], reason, shell.git("pull", "--rebase", "--autostash"))


def deployed(workspace: Workspace, folder: Path, shell: Shell) -> Iterator[Risk]:
    git = workspace.git
    if not folder.is_dir():
        raise ReconcileError("no such folder.", "Give --against a deployed copy.", path=str(folder))
    paths = _runbooks(workspace)
    held = survival.committed_documents(git, paths) if git else {}
    if not (git and held):
        raise ReconcileError("git holds no runbook to compare with.", "Commit one with `reconcile save`.")
    for place, (name, ours) in enumerate(held.items()):
        path, file = paths[name], (folder / paths[name]).absolute()
        copy = shell.line(shell.git("cat-file", "--filters", f"HEAD:{name}"), Command(">"), file)
        if not file.exists():
            if place == 0:  # a deployment may well leave out the runbooks of other folders
                reason = f"{folder} has no copy of it; git holds {_version(ours)}."
                yield Risk("drift", path, reason, shell.all_of(shell.make_folder(file.parent), copy))
            continue
        theirs = read_document(str(file), file)
        if with_lf(theirs.text) == with_lf(ours.text):
            continue
        reason = f"{folder} runs {_version(theirs)}; git holds {_version(ours)}."
        if _version(theirs) == _version(ours):
            reason = f"{folder} runs another text than git holds, though both say {_version(ours)}."
        if not survival.once_held(git, with_lf(theirs.text).encode()):
            reason += " Git never had that text, so the fix keeps it as .orig."
            copy = shell.all_of(shell.line("cp", file, f"{file}.orig"), copy)
        yield Risk("drift", path, reason, copy)


def _runbooks(workspace: Workspace) -> dict[str, str]:
    """From each path in the repository to the path in the workspace."""
    return {name: one.path for one in workspace.found.runbooks if (name := workspace.git_names.get(one.path))}


def _version(document: Document | None) -> str:
    if document is None:
        return "no such file"
    return f"version {declared_version(document.path, document.text) or content_version(document.text)}"
