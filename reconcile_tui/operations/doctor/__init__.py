"""What a rebuild would lose. Writes nothing, and uses the network only to fetch."""

from pathlib import Path
from typing import get_args

from reconcile_tui.errors import NothingFoundError
from reconcile_tui.operations.doctor.credentials import credential_risks
from reconcile_tui.operations.doctor.drift import behind_upstream, deployed
from reconcile_tui.operations.doctor.risk import Risk, RiskKind, Shell
from reconcile_tui.operations.doctor.storage import storage_risks
from reconcile_tui.workspace import survival
from reconcile_tui.workspace.workspace import Workspace

__all__ = ["Risk", "doctor"]


def doctor(workspace: Workspace, *, fetch: bool = False, against: Path | str | None = None) -> list[Risk]:
    """In the order in which to fix them."""
    git, shell = workspace.git, Shell(workspace)
    if not workspace.sources:
        fix = "Name them with --runbook and --memo, or start them with `reconcile init`."
        raise NothingFoundError("no runbook or memo found.", fix, path=str(workspace.root))
    for repository in (git, survival.private_repository(workspace.root)) if fetch else ():
        if repository:
            survival.fetch(repository)
    risks = list(storage_risks(workspace, shell))
    if git:
        files = survival.committed_files(git)
        risks += credential_risks(workspace, git, files, shell)
        risks += behind_upstream(workspace, git, shell)
    if against is not None:
        risks += deployed(workspace, Path(against).expanduser(), shell)
    return sorted(risks, key=lambda risk: get_args(RiskKind).index(risk.kind))
