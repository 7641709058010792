"""What a workspace holds, and what git makes of it."""

import os
from collections.abc import Collection

from reconcile_tui.workspace.git import Git, GitError


def ignored(git: Git, paths: Collection[str], *, whether_tracked: bool = False) -> set[str]:
    """Those of `paths` that git ignores. A tracked file is not ignored, unless `whether_tracked`."""
    if not paths:
        return set()
    request = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)  # "./" turns off pathspec magic
    try:
        found = git.paths("check-ignore", "-z", "--stdin", *["--no-index"] * whether_tracked, stdin=request)
    except GitError:  # its way of saying "none"
        return set()
    return {path.removeprefix("./") for path in found}
