from tests.chain.support import RUNBOOK
from tests.operations.doctor.support import clone, fixed, named


def test_a_runbook_behind_its_upstream_shows_only_after_a_fetch(repo):
    other = clone(repo)
    other.commit({"runbook.yaml": RUNBOOK.replace("1.4.0", "1.5.0")})
    other.git("push", "--quiet")
    assert named(repo) == []
    reason = fixed(repo, "drift", "runbook.yaml", "--fetch")["reason"]
    assert reason == "origin/main has version 1.5.0; this checkout has version 1.4.0."


def test_a_failed_fetch_is_an_error(repo, tmp_path):
    repo.git("remote", "set-url", "origin", tmp_path / "gone.git")
    result = repo.run("doctor", "--fetch")
    assert result.code == 2 and "the fetch failed" in result.err


def test_a_deployed_copy(repo, tmp_path):
    deployed = tmp_path / "on the server"
    assert repo.run("doctor", "--against", deployed).code == 2
    deployed.mkdir()
    fixed(repo, "drift", "runbook.yaml", "--against", deployed)
    repo.commit({"runbook.yaml": RUNBOOK.replace("1.4.0", "1.5.0")})
    assert "runs version 1.4.0" in fixed(repo, "drift", "runbook.yaml", "--against", deployed)["reason"]
    assert not (deployed / "runbook.yaml.orig").exists()
    edited = repo.read("runbook.yaml").replace("three", "nine")
    (deployed / "runbook.yaml").write_text(edited)
    fixed(repo, "drift", "runbook.yaml", "--against", deployed)
    assert (deployed / "runbook.yaml.orig").read_text() == edited
