"""Faults in forked processes, injected through Python's audit hooks, so that the source needs no hooks."""

import itertools
import os
import shutil
import signal
import sys
import traceback
from pathlib import Path

import pytest

from tests.support import Repo

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="faults are injected in forked processes")


def spawn(work, on_step=None):
    """Run `work` in a process group of its own. `on_step` is called before each change to disk or to git."""
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        if on_step:
            sys.addaudithook(lambda event, details: (step := _step(event, details)) and on_step(step))
        result = work()
        os._exit(getattr(result, "code", 0))
    except BaseException:
        traceback.print_exc()
        os._exit(99)


def _step(event, details):
    if event == "subprocess.Popen":
        verbs = {"add", "commit", "update-index", "update-ref", "read-tree", "reset"}.intersection(details[1])
        return verbs and f"git {verbs.pop()}"
    creates = event == "open" and isinstance(details[2], int) and details[2] & os.O_EXCL
    exists = event == "os.remove" and os.path.lexists(details[0])
    if creates or exists or event in ("os.rename", "os.link", "os.rmdir"):
        path = str(details[1 if event in ("os.rename", "os.link") else 0])
        return "/cache/" not in path and f"{event} {Path(path).name}"
    return None


def wait(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def at(number, fault):
    steps = itertools.count()
    return lambda step: next(steps) == number and fault()


def once(name, fault):
    pending = [fault]
    return lambda step: step == name and pending and pending.pop()()


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def copies(repo):
    for number in range(100):
        yield number, Repo(shutil.copytree(repo.root, repo.root.with_name(f"copy{number}")))
    raise AssertionError("the command never ran to its end")
