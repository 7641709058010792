import os

import pytest

from tests.operations.doctor.support import published


@pytest.fixture
def repo(tmp_path, monkeypatch):
    if os.name != "posix":
        pytest.skip("fixes are pasted into a POSIX shell")
    monkeypatch.chdir(tmp_path)
    return published(tmp_path)
