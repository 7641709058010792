import subprocess
import sys

import pytest

import reconcile_tui
from tests.shop import RELEASED, open_shop


@pytest.fixture
def shop(tmp_path):
    repo = open_shop(tmp_path / "shop")
    repo.commit({"runbook.yaml": RELEASED})
    return repo


def test_check_resolve_and_verify(shop, capfd):
    report = reconcile_tui.check(shop.root, since="HEAD~")
    assert report == shop.run("check", "--since", "HEAD~", "--format", "json").json
    assert (report["ok"], reconcile_tui.check(str(shop.root), fail_on=["secret"])["ok"]) == (False, True)
    decisions, before = [{"id": report["findings"][0]["id"], "lost": "memo"}], shop.state()
    assert "-- The wombat" in reconcile_tui.resolve(shop.root, decisions, dry_run=True)["diff"]
    assert shop.state() == before
    done = reconcile_tui.resolve(shop.root, decisions, user="Ann")
    assert (done["commit"], "wombat" in shop.read("memo.md")) == (shop.git("rev-parse", "HEAD"), False)
    assert reconcile_tui.verify(shop.root)["heads"] == {"ann": [done["block"]]}
    assert not reconcile_tui.verify(shop.root, expect=["0" * 12])["ok"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "decisions",
    [[], ["memo.md:4"], [{"id": "memo.md:4"}], [{"id": 4, "lost": "memo"}], [{"id": "nope", "lost": "memo"}]],
)
def test_bad_decisions_change_nothing(shop, decisions):
    before = shop.state()
    with pytest.raises(reconcile_tui.ReconcileError):
        reconcile_tui.resolve(shop.root, decisions)
    assert shop.state() == before


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"judge": "oracle"}, reconcile_tui.ReconcileError),
        ({"memos": "memo.md"}, TypeError),
        ({"colour": True}, TypeError),
    ],
)
def test_bad_settings(shop, settings, error):
    with pytest.raises(error):
        reconcile_tui.check(shop.root, **settings)


def test_help_does_not_load_the_api():
    script = "import sys, reconcile_tui.cli.main as main\n"
    script += "main.cli(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "reconcile_tui.cli.main" in loaded
    assert not [name for name in loaded if name.startswith(("reconcile_tui.api", "reconcile_tui.operations"))]
