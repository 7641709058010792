"""The repository, in the user's data folder, that holds the chain and the copies of private memos."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

from reconcile_tui.documents.secrets import mask
from reconcile_tui.documents.splice import Splice, patch
from reconcile_tui.documents.text import Document, digest
from reconcile_tui.model import Source
from reconcile_tui.workspace.files import read_document
from reconcile_tui.workspace.git.commits import has_identity
from reconcile_tui.workspace.git.repository import Git
from reconcile_tui.workspace.places import private_folder
from reconcile_tui.workspace.workspace import Workspace
from reconcile_tui.workspace.writing.draft import FileChange


def private_repository(root: Path) -> Git | None:
    """None until something was kept in it."""
    folder = private_folder(root)
    return Git.find(folder) if (folder / ".git" / "objects").exists() else None


def open_private(workspace: Workspace) -> Git | None:
    """Made on first use. None on a machine without git."""
    folder = private_folder(workspace.root)
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not shutil.which("git"):
        return None
    git = Git(folder, folder / ".git")
    if not (git.git_dir / "objects").exists():
        git.run("init", "--quiet")
    if not has_identity(git):  # the user's may be set for the workspace alone
        email = workspace.git and workspace.git.ask("config", "user.email")
        git.run("config", "--", "user.name", workspace.user)
        git.run("config", "--", "user.email", email or "reconcile@localhost")
    return git


def copy_of(workspace: Workspace, path: str, document: Document | None) -> FileChange | None:
    """The change that brings the private copy of a memo up to `document`, secrets masked; None if it is."""
    name = f"memos/{digest(path)}-" + re.sub(r"[^\w.-]", "_", path.rpartition("/")[2])[-80:]
    source = Source(name, private_folder(workspace.root) / name)
    before = read_document(name, source.file) if source.file.exists() else None
    text = mask(document.text) if document else ""
    if (before.text if before else None) == (text if document else None):
        return None
    _, patches = patch(name, old := before.text if before else "", [Splice(0, len(old), text)])
    after = replace(before or Document(name, ""), text=text) if document else None
    return FileChange(source, before, after, tuple(patches))
