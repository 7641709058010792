import signal

import pytest

from tests.chain.support import MEMO, RUNBOOK, STAGING, block_files
from tests.faults import at, copies, die, needs_fork, once, spawn, wait
from tests.operations.doctor.support import TOKEN

FACT = "Builds are slow on Mondays."
LINE = f"- {FACT} [rb 1.4.0 cl-1]\n"


def test_one_line_one_block_one_commit(repo):
    result = repo.run("remember", FACT, "--worker", "scout", "--rule", "#retries", "--format", "json").json
    assert repo.read("memo.md") == f"{MEMO}- {FACT} [rb 1.4.0 cl-1 #retries]\n"
    assert (result["status"], result["line"], result["commit"]) == ("added", 7, repo.git("rev-parse", "HEAD"))
    (block,) = repo.run("log", "--worker", "scout", "--format", "json").json["blocks"]
    assert block["hash"] == result["block"] and repo.git("status", "--porcelain") == ""
    assert repo.run("revert", result["block"]).code == 0 and repo.read("memo.md") == MEMO


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["word " * 101], 1, "at most 500"),
        (["".join(f"12:00:0{n} ERROR it broke again\n" for n in range(4))], 1, "a log"),
        (['{"step": 3, "seen": [1, 2]}'], 1, "raw state"),
        (["\x1b[31mred"], 1, "raw state"),
        ([f"Push with {TOKEN}"], 1, "secret"),
        ([" "], 2, "nothing to remember"),
        ([f"{FACT} [rb 0.1]"], 2, "stamp"),
        ([FACT, "--rule", "retry"], 2, "Did you mean #retries?"),
        ([FACT, "--to", "runbook.yaml"], 2, "not a memo"),
        ([STAGING.lower().rstrip(".")], 0, "memo.md:4 already says this"),
    ],
)
def test_what_is_not_written(repo, arguments, code, said):
    before = repo.state()
    result = repo.run("remember", *arguments)
    assert result.code == code and said in result.out + result.err and TOKEN not in result.err
    assert repo.state() == before


def test_a_line_that_lost_is_refused_until_it_is_reverted(repo):
    repo.run("resolve", "memo.md:4", "--lost", "memo", "--reason", "It runs all week now")
    result = repo.run("remember", STAGING, "--format", "json")
    assert (result.code, result.json["status"]) == (1, "refused") and "It runs all week now" in result.err
    repo.run("revert", "1")
    assert repo.run("remember", STAGING).code == 0


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Retry a failed upload three times.", "already says"),
        ("Retry a failed upload five times.", "otherwise"),
    ],
)
def test_it_warns_of_the_runbook(repo, text, said):
    result = repo.run("remember", text)
    assert (
        result.code == 0 and said in result.err and "#retries" in result.err and text in repo.read("memo.md")
    )


def test_a_ban_is_no_duplicate_and_the_encoding_stays(repo):
    old = "Never:\r\n\r\n* Warm the café cache."
    repo.commit({"memo.md": old.encode("utf-16")})
    assert repo.run("remember", "Warm the café cache.").code == 0
    added = "\r\n\r\n## Notes\r\n\r\n* Warm the café cache. [rb 1.4.0 cl-1]"
    assert (repo.root / "memo.md").read_bytes() == (old + added).encode("utf-16")


def test_it_starts_a_memo(repo):
    repo.commit({"memo.md": None})
    assert repo.run("remember", FACT).code == 0
    assert repo.git("show", "HEAD:memo.md") + "\n" == f"# Memo\n\n{LINE}"


def test_its_stamp_is_sound_among_several_runbooks(repo):
    repo.commit({"AGENTS.md": "- Use tabs in makefiles.\n", "runbook.yaml": RUNBOOK, "memo.md": ""})
    assert repo.run("remember", FACT).code == repo.run("remember", "Ask Ops.", "--rule", "retries").code == 0
    assert "[rb runbook.yaml:1.4.0 cl-1 #retries]" in repo.read("memo.md") and repo.findings() == []


def test_only_a_workers_line_outlives_a_failed_commit(repo):
    repo.hook("pre-commit", "exit 1")
    before = repo.state()
    assert repo.run("remember", FACT).code == 2 and repo.state() == before
    assert "not committed" in repo.run("remember", FACT, "--worker", "scout").err
    assert repo.read("memo.md") == MEMO + LINE and len(block_files(repo.root)) == 1


@needs_fork
@pytest.mark.parametrize("memo", [MEMO, None], ids=["a memo", "no memo"])
def test_twenty_at_once_lose_nothing(repo, memo):
    repo.commit({"memo.md": memo})
    facts = [f"Shard {number} is slow." for number in range(20)]
    repo.run("remember", FACT, "--rule", "none")  # loads the modules once, for every fork
    pids = [spawn(lambda fact=fact: repo.run("remember", fact)) for fact in [*facts, facts[0]]]
    assert [wait(pid) for pid in pids] == [0] * 21
    assert [repo.read("memo.md").count(f"- {fact} [") for fact in facts] == [1] * 20
    assert len(block_files(repo.root)) == 20 and repo.run("verify").code == 0
    assert repo.git("status", "--porcelain") == ""


@needs_fork
def test_an_agent_appends_meanwhile(repo):
    step = once("open .memo.md.reconcile-tmp", lambda: repo.write({"memo.md": f"{MEMO}- Late.\n"}))
    assert wait(spawn(lambda: repo.run("remember", FACT), step)) == 0
    assert repo.read("memo.md") == f"{MEMO}- Late.\n{LINE}"


@needs_fork
@pytest.mark.parametrize("flags", [(), ("--worker", "scout")])
def test_kill_at_every_step(repo, flags):
    repo.run("remember", STAGING)
    outcomes = []
    for number, copy in copies(repo):
        if (code := wait(spawn(lambda copy=copy: copy.run("remember", FACT, *flags), at(number, die)))) == 0:
            break
        assert code == -signal.SIGKILL and copy.run("verify").code == 0
        outcomes.append((copy.read("memo.md"), len(block_files(copy.root))))
        assert copy.run("save").code == 0 and copy.git("status", "--porcelain", "--ignored") == ""
    assert set(outcomes) == {(MEMO, 0), (MEMO + LINE, 1)}
