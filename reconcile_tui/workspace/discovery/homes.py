"""Agents' folders in the user's home. Only the user's own settings can move them."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reconcile_tui.workspace.discovery.agents import Agent, Place
from reconcile_tui.workspace.git.repository import Git
from reconcile_tui.workspace.listing import entries, expand_home, is_folder, real

_LONGEST_SLUG = 200


def home_folder() -> Path:
    return real(Path(expand_home("~")))


def home_places(agent: Agent, place: Place, root: Path, git: Git | None) -> Iterator[tuple[Path, str]]:
    """Each folder that a `~/` place stands for, with the rest of its pattern."""
    own, _, pattern = place.pattern.removeprefix("~/").partition("/")
    moved = os.environ.get(agent.home[1]) if agent.home else None
    base = Path(moved).expanduser().absolute() if moved else home_folder() / own
    if not is_folder(base):
        return
    if place.shared:
        yield base, pattern
        return
    for folder in _PROJECT_MEMORY[own](base, root, git):
        yield folder, pattern.partition("{project}/memory/")[2]


def _claude_memory(base: Path, root: Path, git: Git | None) -> Iterator[Path]:
    chosen = _read_json(base / "settings.json").get("autoMemoryDirectory")
    if isinstance(chosen, str) and (chosen.startswith("~/") or Path(chosen).is_absolute()):
        yield Path(chosen).expanduser()
        return
    if os.environ.get("CLAUDE_CONFIG_DIR") and (name := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")):
        yield base / "projects" / name / "memory"
        return
    # A subfolder that is a workspace of its own does not take over the whole repository's memory.
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(_main_work_tree(git) if git and root == git.top else root))
    if len(slug) <= _LONGEST_SLUG:
        yield base / "projects" / slug / "memory"
        return
    cut = [entry for entry in entries(base / "projects") if entry.name.startswith(slug[:_LONGEST_SLUG])]
    if len(cut) == 1:  # the rest of the name is a hash
        yield Path(cut[0].path) / "memory"


def _main_work_tree(git: Git) -> Path:
    """Linked work trees share the memory of the first."""
    common = git.git_dir.parent.parent
    return common.parent if git.git_dir.parent.name == "worktrees" and common.name == ".git" else git.top


def _gemini_memory(base: Path, root: Path, git: Git | None) -> Iterator[Path]:
    projects = _read_json(base / "projects.json").get("projects")
    name = projects.get(os.path.normcase(root)) if isinstance(projects, dict) else None
    if isinstance(name, str):
        yield base / "tmp" / name / "memory"


def _read_json(file: Path) -> dict[str, Any]:
    try:
        value = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


_PROJECT_MEMORY = {".claude": _claude_memory, ".gemini": _gemini_memory}
