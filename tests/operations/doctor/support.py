"""A healthy workspace with a remote, and doctor's fixes pasted into a real shell."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.chain.support import FILES
from tests.support import Repo

RECONCILE = (sys.executable, "-m", "reconcile_tui")
TOKEN = "ghp_" + "a1B2" * 9
needs_sh = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


def bare(folder):
    return Repo.create(folder, "--bare").root


def published(tmp_path, files=FILES):
    """Its folder's name has to be quoted."""
    repo = Repo.create(tmp_path / "it's a $project")
    repo.commit(files)
    repo.git("remote", "add", "origin", bare(tmp_path / "remote.git"))
    repo.git("push", "--quiet", "--set-upstream", "origin", "main")
    return repo


def clone(repo, name="clone", *flags):
    repo.git("clone", "--quiet", *flags, (repo.root.parent / "remote.git").as_uri(), repo.root.parent / name)
    return Repo(repo.root.parent / name)


def risks(repo, *flags):
    result = repo.run("doctor", "--format", "json", *flags)
    assert result.code == bool(result.json["findings"]), result.err
    return result.json["findings"]


def named(repo, *flags):
    return [(risk["kind"], risk["path"]) for risk in risks(repo, *flags)]


def paste(command, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, **{name: str(value) for name, value in variables.items()}}
    return subprocess.run(["sh", "-c", command], env=environment, capture_output=True, text=True)


def fixed(repo, kind, path, *flags, way="fix", **variables):
    """Paste the finding's command, and see the finding go."""
    risk = next(risk for risk in risks(repo, *flags) if (risk["kind"], risk["path"]) == (kind, path))
    done = paste(risk[way], **variables)
    assert done.returncode == 0, (risk[way], done.stderr)
    assert (kind, path) not in named(repo, *flags)
    return risk
