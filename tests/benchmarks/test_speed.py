import sys

import pytest

from benchmarks.speed import JobError, measure


def test_findings_are_timed_but_a_crash_is_not(tmp_path):
    assert measure([sys.executable, "-c", "print('stale'); exit(1)"], tmp_path, tmp_path, finds=True).seconds
    with pytest.raises(JobError, match="ZeroDivisionError"):
        measure([sys.executable, "-c", "1 / 0"], tmp_path, tmp_path, finds=True)
