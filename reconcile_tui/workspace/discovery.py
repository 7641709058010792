"""Which files are runbooks and memos, and why."""

from dataclasses import dataclass
from pathlib import Path

from reconcile_tui.model import Source
from reconcile_tui.workspace.config import Config
from reconcile_tui.workspace.git import Git


@dataclass(frozen=True, slots=True)
class Found:
    runbooks: tuple[Source, ...] = ()
    memos: tuple[Source, ...] = ()
    skipped: tuple[tuple[str, str], ...] = ()  # a path, and why it was passed over
    warnings: tuple[str, ...] = ()


def discover(root: Path, git: Git | None, config: Config) -> Found:
    def pick(named: tuple[str, ...], usual: tuple[str, ...]) -> tuple[Source, ...]:
        paths = named or [path for path in usual if (root / path).is_file()]
        return tuple(Source(path, (root / path).resolve()) for path in paths)

    runbooks = pick(config.runbooks, ("runbook.yaml", "RUNBOOK.md", "AGENTS.md", "CLAUDE.md"))
    return Found(runbooks, pick(config.memos, ("memo.md", "MEMORY.md")))


def binds(runbook: Source, memo: Source, text: str) -> bool:
    """Whether a runbook's rules apply to a line of `memo` that reads `text`."""
    return not runbook.scope
