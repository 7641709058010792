"""Settings, from flags, the workspace's config and the user's own, in that order."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reconcile_tui.model import Kind

CONFIG = ".reconcile/config.yaml"


@dataclass(frozen=True, slots=True)
class Config:
    runbooks: tuple[str, ...] = ()
    memos: tuple[str, ...] = ()
    # The paths that came from a flag or the user's own config. Only these may lead out of the workspace.
    named: frozenset[str] = frozenset()
    exclude: tuple[str, ...] = ()
    logs: bool = False  # give verdicts on daily logs too
    judge: str = "rules"
    judge_command: str | None = None  # never from a file in the repository
    judge_timeout: int = 300
    model: str | None = None  # a folder or a hub name; never from a file in the repository
    min_confidence: float = 0.5
    fail_on: tuple[Kind, ...] | None = None  # None is every kind of finding
    max_age_days: int | None = None
    max_age_versions: int | None = None
    secret_sources: Mapping[str, str] = field(
        default_factory=dict
    )  # an ignored file, and where it comes from
    user: str | None = None


def read_config(root: Path, flags: Mapping[str, Any]) -> Config:
    """`flags` holds Config fields; None and empty values were not given."""
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    return Config(**given, named=frozenset((*given.get("runbooks", ()), *given.get("memos", ()))))
