import shutil

import pytest

from reconcile_tui.workspace.cache import edition


@pytest.mark.parametrize(
    "path", ["model.py", "documents/markdown/items.py", "judges/rules/judge.py", "judges/rules/weights.json"]
)
def test_any_edit_makes_a_new_edition(path, tmp_path, monkeypatch):
    copy = shutil.copytree(edition._PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(edition, "_PACKAGE", copy)
    before = edition.edition.__wrapped__()
    (copy / "judges/__pycache__").mkdir()
    (copy / "judges/__pycache__/base.pyc").write_bytes(b"compiled")
    assert edition.edition.__wrapped__() == before
    (copy / path).write_bytes((copy / path).read_bytes() + b"\n")
    assert edition.edition.__wrapped__() != before
