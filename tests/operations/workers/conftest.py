import pytest

from tests.operations.doctor.support import published


@pytest.fixture
def repo(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr("tempfile.tempdir", None)
    return published(tmp_path)
