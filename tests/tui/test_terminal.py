"""The real command, with the real judge, on a pseudo-terminal."""

import os
import re
import select
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from reconcile_tui.operations.demo import build_demo, sample_folder
from tests.support import Repo

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
# It takes the terminal as its own, as under a shell, so that a hook can open /dev/tty.
_START = "import os; os.login_tty(os.dup(0)); from reconcile_tui.cli.main import main; main()"


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self.descriptor, self.output, self.read_to = process, descriptor, "", 0

    def expect(self, text):
        deadline = time.monotonic() + 90
        while (found := self.output.find(text, self.read_to)) < 0:
            assert time.monotonic() < deadline, self.output[-2000:]
            if select.select([self.descriptor], [], [], 1)[0]:
                self.output += os.read(self.descriptor, 1 << 16).decode("utf-8", "replace")
        self.read_to = found + len(text)

    def send(self, keys, then):
        os.write(self.descriptor, keys.encode())
        self.expect(then)


@contextmanager
def terminal(*arguments, **environment):
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "100", "LINES": "30", **environment}
    command = [sys.executable, "-c", _START, *map(str, arguments)]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    try:
        yield Terminal(process, ours)
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
        process.wait()


def test_without_a_terminal_it_points_to_check(project):
    result = project.run()
    assert result.code == 2 and "reconcile check" in result.err and not result.out


@posix
def test_a_hook_can_ask_on_the_terminal_and_be_interrupted(tmp_path):
    demo = Repo(build_demo(tmp_path / "demo"))
    demo.hook("pre-commit", 'printf "Passphrase: " >/dev/tty; read word </dev/tty; test "$word" = sesame')
    before = demo.state()
    with terminal(demo.root) as app:
        app.expect("CONTRADICTING")
        app.send("ra", "apply 1 decision")
        app.send("\r", "Passphrase: ")
        app.send("\x03", "interrupted")
        assert demo.state() == before
        app.send("\ra", "apply 1 decision")
        app.send("\r", "Passphrase: ")
        app.send("sesame\n", "Recorded block")
        app.send("\r", "Starting")
        app.expect("Findings")
        app.send("q", "quit anyway")
        app.send("\r", "reconcile doctor")
        assert app.process.wait(60) == 0
    assert (
        demo.git("log", "-1", "--format=%s") == "Garbage pass: memo lost 1" and demo.run("verify").code == 0
    )


@posix
def test_the_sample_opens_as_a_copy_and_no_color_is_obeyed(tmp_path):
    with terminal(sample_folder(), NO_COLOR="1", TMPDIR=str(tmp_path)) as app:
        app.expect("CONTRADICTING")
        app.send("m", "Wording of")
        app.send("\r", "Saved")
        app.send("q", f"a copy of the sample, in {tmp_path.resolve()}")
        assert app.process.wait(60) == 0
    codes = {code for sequence in re.findall(r"\x1b\[([0-9;]*)m", app.output) for code in sequence.split(";")}
    assert "7" in codes and codes <= {"", "0", "1", "2", "4", "7", "9", "39", "49"}
