import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reconcile_tui.chain.blocks import dump, parse, path_of, seal
from reconcile_tui.operations.verify import verify_copy
from tests.chain.support import (
    DEPLOY,
    FILES,
    INVOICE,
    STAGING,
    THUMBNAILS,
    block_files,
    keep,
    plant,
    record_pass,
)
from tests.support import Repo, run


@pytest.fixture
def blocks(repo):
    repo.commit(FILES)
    return [record_pass(repo.root, text).block for text in (DEPLOY, STAGING, INVOICE)]


def problems(repo, *arguments):
    result = repo.run("verify", "--format", "json", *arguments)
    assert result.code == (1 if result.json["problems"] else 0)
    return [
        (found["kind"], found["block"][:12], found["commit"] and found["commit"]["sha"])
        for found in result.json["problems"]
    ]


def edit(file, old="stale", new="aged"):
    file.write_text(file.read_text().replace(old, new))


def test_a_sound_chain_verifies_and_shows_its_head(repo, blocks):
    result = repo.run("verify")
    assert (result.code, result.err) == (0, "")
    assert "3 blocks" in result.out and blocks[2].hash in result.out


def test_an_empty_chain_verifies_even_on_an_unborn_branch(repo):
    assert problems(repo) == []


def test_an_edit_is_named_with_its_commit(repo, blocks):
    edit(block_files(repo.root)[1])
    assert "not committed" in repo.run("verify").out
    commit = repo.commit()
    repo.commit({"other": "x"})
    assert problems(repo) == [("edited", blocks[1].hash[:12], commit)]


@pytest.mark.parametrize("renamed", [False, True])
def test_an_edit_with_a_new_hash_is_caught_even_in_the_newest_block(repo, blocks, renamed):
    file = block_files(repo.root)[2]
    forged = seal({**blocks[2].meta, "decisions": []}, {blocks[1].hash: 2})
    file.write_text(dump(forged))
    if renamed:
        file.rename(file.parent.parent / path_of(forged))
    commit = repo.commit()
    assert problems(repo) == [("removed" if renamed else "edited", blocks[2].hash[:12], commit)]


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_removal_is_named_with_its_commit(repo, blocks, place):
    block_files(repo.root)[place].unlink()
    assert problems(repo) == [("removed", blocks[place].hash[:12], None)]
    commit = repo.commit()
    assert problems(repo) == [("removed", blocks[place].hash[:12], commit)]


def test_the_removal_of_everything_is_caught(repo, blocks):
    shutil.rmtree(repo.root / ".reconcile")
    commit = repo.commit()
    assert problems(repo) == [("removed", block.hash[:12], commit) for block in blocks]


def test_a_removal_is_caught_after_a_squash_lost_the_trailers(repo, blocks):
    repo.git("reset", "--soft", "HEAD~3")
    repo.commit(message="Squashed")
    assert problems(repo) == []
    block_files(repo.root)[2].unlink()
    keep(repo.root, THUMBNAILS)
    repo.git("commit", "--all", "--amend", "--no-edit")
    assert problems(repo) == [("removed", blocks[2].hash[:12], repo.git("rev-parse", "HEAD"))]


def test_a_merge_that_drops_a_block_is_named(repo, blocks):
    repo.git("switch", "--create", "side", "HEAD~1")
    repo.commit({"other": "x"})
    repo.git("merge", "--strategy", "ours", "main", "--message", "Ours")
    assert problems(repo) == [("removed", blocks[2].hash[:12], repo.git("rev-parse", "HEAD"))]


def test_only_expect_catches_a_rewritten_history(repo, blocks):
    assert problems(repo, "--expect", blocks[2].hash[:12]) == []
    repo.git("reset", "--hard", "HEAD~1")
    assert problems(repo) == []
    assert problems(repo, "--expect", blocks[2].hash) == [("removed", blocks[2].hash[:12], None)]
    assert repo.run("verify", "--expect", "").code == 2


def test_blocks_that_trade_places_are_reordered(repo, blocks):
    first, second, _ = block_files(repo.root)
    texts = first.read_text(), second.read_text()
    first.write_text(texts[1])
    second.write_text(texts[0])
    assert [kind for kind, *_ in problems(repo)] == ["reordered", "reordered"]


def test_a_renumbered_file_is_reordered(repo, blocks):
    file = block_files(repo.root)[0]
    file.rename(file.with_name(f"9{file.name}"))
    commit = repo.commit()
    assert problems(repo) == [("reordered", blocks[0].hash[:12], commit)]


def test_a_block_in_the_folder_of_another_user_is_moved(repo, blocks):
    file = block_files(repo.root)[2]
    (file.parent.parent / "bo").mkdir()
    file.rename(file.parent.parent / "bo" / file.name)
    commit = repo.commit()
    assert problems(repo) == [("moved", blocks[2].hash[:12], commit)]


def test_the_newest_block_of_another_user_is_missed_without_git(tmp_path):
    seen = plant(tmp_path, {"type": "pass"}, user="Ann")
    plant(tmp_path, {"type": "pass", "seen": [seen.hash]}, user="Bo")
    block_files(tmp_path)[0].unlink()
    result = run("verify", "--chain", tmp_path / ".reconcile/chain")
    assert result.code == 1 and f"removed: block {seen.hash[:12]}" in result.out


@pytest.mark.parametrize("other", ["Reviewer", "Bo"])
@pytest.mark.parametrize("join", ["merge", "rebase", "squash"])
def test_passes_on_two_branches_join_without_a_conflict(repo, other, join):
    repo.commit(FILES)
    keep(repo.root, THUMBNAILS)
    repo.git("switch", "--create", "side")
    theirs = record_pass(repo.root, DEPLOY, flags={"user": other}).block
    repo.git("switch", "main")
    ours = record_pass(repo.root, INVOICE).block
    if join == "rebase":
        repo.git("rebase", "side")
    else:
        repo.git("merge", "--no-edit", *(["--squash"] if join == "squash" else []), "side")
        repo.commit(message="Join")
    assert problems(repo) == []
    block = keep(repo.root, STAGING).block
    assert (block.n, {*block.prev, *block.meta["seen"]}) == (3, {ours.hash, theirs.hash})
    assert problems(repo) == []


def test_git_revert_leaves_a_gap_that_can_be_accepted(repo, blocks, tmp_path):
    repo.git("revert", "--no-edit", "HEAD")
    short = blocks[2].hash[:12]
    assert problems(repo) == [("removed", short, repo.git("rev-parse", "HEAD"))]
    before = repo.state()
    assert repo.run("verify", "--accept", short).code == 2
    assert repo.run("verify", "--accept", blocks[0].hash, "--reason", "Not damaged").code == 2
    assert repo.state() == before
    assert repo.run("verify", "--accept", short, "--reason", "Undone in git").code == 0
    repo.git("clone", "--quiet", ".", tmp_path / "clone")
    report = Repo(tmp_path / "clone").run("verify", "--format", "json").json
    assert report["ok"] and [one["reason"] for one in report["accepted"]] == ["Undone in git"]


def test_a_cherry_pick_names_the_commit_that_needs_the_missing_block(repo):
    repo.commit(FILES)
    repo.git("switch", "--create", "side")
    left_behind = keep(repo.root, DEPLOY).block
    picked = keep(repo.root, STAGING).commit
    repo.git("switch", "main")
    repo.git("cherry-pick", picked)
    assert problems(repo) == [("removed", left_behind.hash[:12], repo.git("rev-parse", "HEAD"))]
    assert repo.run("verify", "--accept", left_behind.hash, "--reason", "Picked").code == 0


def test_an_acceptance_does_not_cover_later_damage(repo, blocks):
    file = block_files(repo.root)[0]
    edit(file)
    assert repo.run("verify", "--accept", blocks[0].hash[:8], "--reason", "Scrubbed").code == 0
    edit(file, '"memo"', '"runbook"')
    assert [kind for kind, *_ in problems(repo)] == ["edited"]


def test_workspaces_that_share_a_repository_do_not_miss_each_others_blocks(repo):
    repo.commit({f"{folder}/{path}": text for folder in "ab" for path, text in FILES.items()})
    for folder in "ab":
        record_pass(repo.root / folder, STAGING)
    block_files(repo.root / "b")[0].unlink()
    assert [run("-C", repo.root / folder, "verify").code for folder in "ab"] == [0, 1]


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def test_any_change_to_the_content_of_a_block_fails(repo, blocks):
    files = {file: file.read_text() for file in block_files(repo.root)}

    @given(st.data())
    def check(data):
        file = data.draw(st.sampled_from(sorted(files)))
        stored = holder = json.loads(files[file])
        *way, last = data.draw(st.sampled_from(list(places(stored))[1:]))
        for key in way:
            holder = holder[key]
        new = data.draw(st.none() | st.booleans() | st.integers() | st.text() | st.just([]))
        if json.dumps(holder[last]) == json.dumps(new) or data.draw(st.booleans()):
            del holder[last]
        else:
            holder[last] = new
        file.write_text(json.dumps(stored))
        found = verify_copy(repo.root).problems
        file.write_text(files[file])
        assert parse(files[file].encode()).hash[:12] in [problem.block[:12] for problem in found]

    check()
    assert verify_copy(repo.root).ok
