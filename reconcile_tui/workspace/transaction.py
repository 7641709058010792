"""Writes that all happen, or none."""

from reconcile_tui.workspace.workspace import Workspace


def recover(workspace: Workspace) -> str | None:
    return None
