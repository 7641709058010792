import os
import subprocess

from hypothesis import example, given
from hypothesis import strategies as st

from reconcile_tui.documents.text import visible
from reconcile_tui.operations.doctor.risk import Shell
from tests.operations.doctor.support import needs_sh


@needs_sh
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")).map(lambda text: text + ".md"))
@example("$(echo a) `echo b` '\"\n\x1b[31m!*.md")
def test_any_name_reaches_the_command_as_it_is(name):
    line = Shell(None, powershell=False).line("printf", "%s", name)
    assert visible(line) == line and "\n" not in line
    assert subprocess.run(["sh", "-c", line], capture_output=True).stdout == os.fsencode(name)


def test_powershell_quoting():
    line = Shell(None, powershell=True).line("git", "-C", "it's $a", "--memo=a.md", "a.md")
    assert line == "git -C 'it''s $a' '--memo=a.md' a.md"
