from importlib.util import find_spec

import pytest

# These modules import the extra's packages at their top.
collect_ignore = [] if find_spec("onnxruntime") else ["test_architectures.py", "test_runtime.py"]


@pytest.fixture
def tiny():
    pytest.importorskip("onnxruntime", reason="needs the model extra")
    from tests.judges.model import tiny

    return tiny


@pytest.fixture
def runs(tiny, monkeypatch):
    """What the models were given to read, in order. Loading one adds its task."""
    from reconcile_tui.judges.model.runtime import Encoder

    seen, load, run = [], Encoder.__init__, Encoder.run
    monkeypatch.setattr(Encoder, "__init__", lambda self, model: seen.append(model.task) or load(self, model))
    monkeypatch.setattr(Encoder, "run", lambda self, texts: seen.extend(texts) or run(self, texts))
    return seen
