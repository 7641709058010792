import shutil

import pytest

from tests.chain.support import FILES, STAGING, block_files, logged, plant, resolve
from tests.support import run


@pytest.fixture
def story(tmp_path):
    """Five blocks by two users, in a folder that holds nothing else."""
    retired = {"lost": "memo", "kind": "stale", "line": {"path": "memo.md", "before": STAGING, "after": None}}
    amended = {"lost": "runbook", "rule": {"id": "retries", "path": "r.yaml", "before": "3", "after": "5"}}
    signal = {"text": "Port 8080 is \x1b[31mtaken.", "path": "memo.md", "stamp": "[rb 1.4.0 #ports]"}
    blocks, heads = [], {}
    for day, (user, meta) in enumerate(
        [
            ("Zoe", {"type": "pass", "decisions": [retired, amended]}),
            ("Ann", {"type": "worker", "worker": "w1", "goal": "Fix CI", "exit": 0, "signals": [signal]}),
            ("Zoe", {"type": "worker", "worker": "w2", "exit": -9, "signals": []}),
            ("Ann", {"type": "signal", "worker": "w1", "signals": [{"text": "Use b.", "path": "memo.md"}]}),
            ("Zoe", {"type": "revert"}),
        ],
        1,
    ):
        meta |= {"reverts": blocks[0].hash} if meta["type"] == "revert" else {}
        blocks.append(
            plant(tmp_path, meta, *heads.get(user, ()), user=user, time=f"2026-03-0{day}T23:59:59Z")
        )
        heads[user] = blocks[-1:]
    return [block.hash for block in blocks]


@pytest.mark.parametrize(
    ("flags", "places"),
    [
        ([], [0, 1, 2, 3, 4]),
        (["--user", "zoe"], [0, 2, 4]),
        (["--worker", "w1"], [1, 3]),
        (["--rule", "retries"], [0]),
        (["--rule", "#ports"], [1]),
        (["--side", "memo"], [0]),
        (["--side", "memo", "--rule", "retries"], []),
        (["--text", "STAGING  database"], [0]),
        (["--since", "2026-03-02", "--until", "2026-03-03"], [1, 2]),
        (["-n", "2"], [3, 4]),
    ],
)
def test_filters(tmp_path, story, flags, places):
    found = run("-C", tmp_path, "log", "--format", "json", *flags).json["blocks"]
    assert [block["hash"] for block in found] == [story[place] for place in places]


def test_a_search_shows_who_removed_the_line_and_nothing_else(tmp_path, story):
    assert run("-C", tmp_path, "log", "--text", "staging").out.splitlines() == [
        f"{story[0][:12]}  2026-03-01 23:59:59 UTC  Zoe made 2 decisions: the memo lost 1, the runbook lost 1"
        " [reverted]",
        "    The memo lost (stale)",
        f'      Retired in memo.md: "{STAGING}"',
    ]


def test_replay_tells_the_story_from_a_copy_of_the_chain_alone(tmp_path, story):
    shutil.move(tmp_path / ".reconcile/chain", tmp_path / "copy")
    result = run("replay", "--chain", tmp_path / "copy")
    told = [line.partition("UTC  ")[2] for line in result.out.splitlines() if "UTC" in line]
    assert (result.code, told[1:]) == (
        0,
        [
            "worker w1 finished and left 1 signal",
            "worker w2 was killed by signal 9 and left 0 signals",
            "worker w1 left 1 signal",
            f"Zoe reverted block {story[0][:12]}",
        ],
    )
    assert "Goal: Fix CI" in result.out and r"Port 8080 is \x1b[31mtaken." in result.out


def test_replay_of_a_broken_chain_tells_what_it_can_and_fails(tmp_path, story):
    block_files(tmp_path)[0].write_text("{")
    result = run("replay", "--chain", tmp_path, "--format", "json")
    assert (result.code, len(result.json["blocks"])) == (1, 4) and story[1][:12] in result.err


def test_replay_of_the_wrong_folder_is_an_error(tmp_path):
    result = run("replay", "--chain", tmp_path)
    assert result.code == 2 and "no blocks" in result.err


def test_a_real_pass_is_told_with_both_sides_and_the_versions(repo):
    repo.commit(FILES)
    resolve(repo, "memo.md:3", "--lost", "runbook", "--rule", "deploy-branch", "--rule-text", "Use main.")
    (details,) = (block["details"] for block in logged(repo))
    assert details[2].endswith('"Deploy only from the release branch." → "Use main."')
    assert details[-1] == "The runbook went from 1.4.0 to 1.5.0"
