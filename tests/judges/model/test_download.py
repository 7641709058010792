"""Against a hub of our own on the loopback address, in subprocesses: the client reads its settings once."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reconcile_tui.judges.model.store import EMBEDDING_MODEL, INFERENCE_MODEL, REVISIONS


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        data = self.server.files.get(self.path)
        self.send_response(404 if data is None else 200)
        self.send_header("Content-Length", str(len(data or b"")))
        if data is not None:
            self.send_header("X-Repo-Commit", self.path.split("/")[-2])
            self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.files.get(self.path, b""))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tiny, tmp_path, home, monkeypatch):
    tiny.both_models(folder := tmp_path / "served", always="contradiction")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests = []
        server.files = {
            f"/{name}/resolve/{REVISIONS[name]}/{file.name}": file.read_bytes()
            for name, source in ((INFERENCE_MODEL, folder), (EMBEDDING_MODEL, folder / "embedding"))
            for file in source.glob("*.*")
        }
        for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(home / "hub"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8")


def check(game, *arguments):
    return python("-m", "reconcile_tui", "-C", game.root, "check", "--format", "json", *arguments)


def test_the_models_are_fetched_once_at_their_pinned_revisions(game, hub):
    first = check(game, "--judge", "model")
    assert first.returncode == 1, first.stderr
    assert json.loads(first.stdout)["judge"] == "model"
    assert set(hub.requests) >= set(hub.files)
    hub.requests.clear()
    assert check(game, "--judge", "model").stdout == first.stdout
    assert hub.requests == []


def test_a_download_reports_its_progress(hub):
    done = python(
        "-c", "from reconcile_tui.judges.model.embeddings import *; similarities('a', ['b'], True, print)"
    )
    size = max(len(data) for path, data in hub.files.items() if EMBEDDING_MODEL in path)
    assert f"Downloading all-MiniLM-L6-v2 {size} {size}" in done.stdout.splitlines(), done.stderr


def test_a_workspace_config_starts_no_download(game, hub):
    game.write({".reconcile/config.yaml": "judge: model\n"})
    done = check(game)
    assert (done.returncode, done.stdout, hub.requests) == (2, "", [])
    assert "--judge model" in " ".join(done.stderr.split())


@pytest.mark.parametrize("offline", ["0", "1"])
def test_a_model_that_cannot_be_had_fails_the_check(game, hub, monkeypatch, offline):
    monkeypatch.setenv("HF_HUB_OFFLINE", offline)
    hub.files.clear()
    done = check(game, "--judge", "model")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: cannot download") and "--model" in done.stderr


def test_a_folder_needs_no_hub(game, hub, tmp_path):
    done = check(game, "--judge", "model", "--model", tmp_path / "served")
    assert (done.returncode, hub.requests) == (1, [])
