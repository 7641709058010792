import pytest

from benchmarks.fuzz_targets import targets
from reconcile_tui.errors import ReconcileError


def test_every_target_accepts_its_seeds_and_refuses_bad_input(tmp_path):
    known = targets(tmp_path)
    for run, seeds in known.values():
        assert seeds
        run(seeds[0].encode())
    for name in ("yaml-runbook", "config", "plan"):
        with pytest.raises(ReconcileError):
            known[name].run(b"{a")
