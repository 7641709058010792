import shutil

import pytest

from reconcile_tui.errors import JudgeUnavailableError
from reconcile_tui.judges.model.embeddings import similarities

TEXTS = ["players write in portuguese", "**deploy** from `main`", "run the tests"]


def test_each_text_gets_its_cosine_and_is_embedded_once(tiny, runs, tmp_path):
    folder = tiny.both_models(tmp_path)
    first = similarities("deploy from main", TEXTS, model=folder)
    assert first[1] == pytest.approx(1, abs=0.002) and max(first[0], first[2]) < 0.95
    runs.clear()
    assert similarities("deploy from main", TEXTS, model=folder) == first
    assert similarities("deploy from main", [], model=folder) == runs == []
    similarities("slow step", TEXTS, model=folder)
    assert runs == ["embedding", "slow step"]


def test_a_folder_without_an_embedding_model(tiny, tmp_path):
    folder = tiny.both_models(tmp_path)
    shutil.rmtree(tmp_path / "embedding")
    with pytest.raises(JudgeUnavailableError, match="all-MiniLM-L6-v2 there"):
        similarities("deploy", TEXTS, model=folder)
