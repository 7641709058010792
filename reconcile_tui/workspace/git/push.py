"""Push the current branch, never by force."""

from reconcile_tui.documents.secrets import mask
from reconcile_tui.errors import ReconcileError
from reconcile_tui.workspace.git.repository import Git, GitError
from reconcile_tui.workspace.workspace import Workspace
from reconcile_tui.workspace.writing.private import private_repository


def push_branch(workspace: Workspace) -> str:
    """Push the branch, and the private repository if it has a remote. Returns where the branch went."""
    private = private_repository(workspace.root)
    went = _push(private) if private and private.text("remote") and private.resolve() else None
    if workspace.git:
        return _push(workspace.git)
    if went is None:
        raise ReconcileError("this folder is not in a git repository.", "Run `git init` and add a remote.")
    return went


def _push(git: Git) -> str:
    if (branch := git.branch) is None:
        raise ReconcileError(
            "HEAD is detached, so nothing was pushed.", "Run `git switch -c NAME`, then push."
        )
    upstream = git.ask("config", f"branch.{branch}.remote")
    remote = _remote(git, branch, upstream)
    target = f"refs/heads/{branch}"
    # As in git, a branch that was merely started from another is not pushed onto it.
    if remote == upstream and git.ask("config", "push.default") in ("upstream", "tracking"):
        target = git.ask("config", f"branch.{branch}.merge") or target
    tracking = [] if upstream else ["--set-upstream"]
    try:  # a refspec of our own overrides one in the config that would force
        git.run("push", *tracking, "--", remote, f"refs/heads/{branch}:{target}")
    except GitError as error:
        raise _refusal(remote, mask(error.output)) from None
    destination = f"{remote}/{target.removeprefix('refs/heads/')}"
    # A clone of one branch keeps no record of a push to another, which would look unpushed for ever.
    if not git.resolve(f"refs/remotes/{destination}"):
        git.ask("update-ref", f"refs/remotes/{destination}", "HEAD")
    return destination


def _remote(git: Git, branch: str, upstream: str | None) -> str:
    chosen = git.ask("config", f"branch.{branch}.pushRemote") or git.ask("config", "remote.pushDefault")
    remotes = git.text("remote").split()
    if found := chosen or (upstream != "." and upstream):
        return found
    if "origin" in remotes or len(remotes) == 1:
        return "origin" if "origin" in remotes else remotes[0]
    fix = "Run `git push -u REMOTE HEAD` once." if remotes else "Run `git remote add origin URL`, then push."
    raise ReconcileError("this branch has no remote, so nothing was pushed. The commit is kept.", fix)


def _refusal(remote: str, output: str) -> ReconcileError:
    said = " ".join(line for line in output.splitlines() if not line.startswith("hint:")).rstrip(".")
    behind = any(sign in output for sign in ("git pull", "fetch first", "non-fast-forward"))
    fix = "Run `git pull --rebase`, then `git push`." if behind else "Fix that, then run `git push`."
    return ReconcileError(f"the push to {remote} failed: {said}. The commit is kept.", fix)
