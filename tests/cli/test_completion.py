import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import run


def has_bash():
    version = shutil.which("bash") and subprocess.run(
        ["bash", "-c", "echo $BASH_VERSINFO"], capture_output=True
    )
    return os.name != "nt" and version and int(version.stdout) >= 5


@pytest.mark.skipif(not has_bash(), reason="needs a recent bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("aud", "audit"),
        ("check --sin", "--since"),
        ("check --format sa", "sarif"),
        ("check --fail-on stale,sec", "stale,secret"),
    ],
)
def test_bash_completes(typed, offered):
    script = run("completion", "bash").out
    script += f"\nCOMP_WORDS=(reconcile {typed}); COMP_CWORD={len(typed.split())}\n"
    script += '_reconcile_completion reconcile; echo "${COMPREPLY[@]}"'
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    done = subprocess.run(
        ["bash", "-c", script], capture_output=True, text=True, env={**os.environ, "PATH": path}
    )
    assert (done.stdout.strip(), done.stderr) == (offered, "")
