import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from reconcile_tui.errors import JudgeUnavailableError
from reconcile_tui.judges.model.runtime import Encoder
from reconcile_tui.judges.model.store import find_model
from tests.judges.model import tiny


def encoder_of(folder):
    return Encoder(find_model("inference", str(folder), may_download=False))


def test_a_result_does_not_depend_on_what_it_is_run_with(tmp_path):
    tiny.inference_model(tmp_path)
    encoder, words = encoder_of(tmp_path), tiny.WORDS.split()
    pairs = [(" ".join(words[n : n + 2 + n % 3]), "deploy from main") for n in range(20)]
    together = encoder.run(pairs)
    assert np.allclose(together, [encoder.run([pair])[0] for pair in pairs], atol=1e-5)
    assert len({row.tobytes() for row in together}) == len(pairs)


@pytest.mark.parametrize("text", ["", "deploy " * 50_000, "\ud800 \0 日本語"], ids=["empty", "huge", "odd"])
def test_any_text_can_be_read(tmp_path, text):
    tiny.inference_model(tmp_path)
    assert [row.shape for row in encoder_of(tmp_path).run([(text, "main"), (text, text)])] == [(3,), (3,)]


def test_results_that_are_not_numbers_are_an_error(tmp_path):
    tiny.inference_model(tmp_path)
    tensors = {name: value.copy() for name, value in load_file(tmp_path / "model.safetensors").items()}
    save_file(tensors | {"classifier.bias": np.float32([np.nan] * 3)}, tmp_path / "model.safetensors")
    with pytest.raises(JudgeUnavailableError, match="not numbers"):
        encoder_of(tmp_path).run([("deploy", "main")])
