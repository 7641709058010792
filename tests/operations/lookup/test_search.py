import pytest

from reconcile_tui.judges.model import embeddings
from tests.shop import HOSTILE, KETTLE, MEMO, RELEASED, commit_as, decide, open_shop


@pytest.fixture
def shop(tmp_path):
    repo = open_shop(tmp_path / "shop", MEMO + "- Descale the boiler monthly.\n- Water the ferns.\n")
    repo.commit({"runbook.yaml": RELEASED})
    return repo


def hits(repo, *arguments):
    result = repo.run("search", "--words", "--format", "json", *arguments)
    return [(hit["source"], hit["verdict"], hit["text"]) for hit in result.json["hits"]]


def test_each_hit_shows_its_verdict(shop):
    assert hits(shop, "wombats") == [("memo", "stale", "The wombat dislikes Tuesdays.")]
    assert sorted(hits(shop, "deploying")) == [
        ("changelog", "superseded", "Deploy from the main branch."),
        ("rule", "current", "Deploy from a signed tag."),
    ]
    assert hits(shop, "unreviewed")[0][0] == "changelog"
    assert hits(shop, "deploy", "--in", "rule") == [("rule", "current", "Deploy from a signed tag.")]


def test_a_retired_line_is_never_taken_for_a_live_one(shop):
    block = decide(shop, "memo.md:3", "memo", "--reason", "We sold it.")
    assert hits(shop, "kettle", "descale")[0] == ("retired", "retired", KETTLE)
    assert "We sold it." in shop.run("search", "--words", "kettle").out
    shop.run("revert", block)
    assert [hit[0] for hit in hits(shop, "kettle")] == ["memo"]


def test_a_line_that_a_plain_commit_removed_is_found_and_its_secret_is_not(shop):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    shop.commit({"memo.md": f"{MEMO}- The ferry token is {token}\n"})
    commit_as(shop, "Bo", {"memo.md": MEMO}, "Scrub")
    out = shop.run("search", "--words", "ferry").out
    assert ("retired" in out, "by Bo" in out, token in out) == (True, True, False)


def test_without_the_model_it_says_so(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setattr("reconcile_tui.judges.model.store.find_spec", lambda name: None)
    result = shop.run("search", "ferns", "--format", "json")
    assert (result.json["ranking"], len(result.json["hits"]), "BM25" in result.err) == ("bm25", 1, True)
    assert shop.run("search", "ferns", "--download").code == 2


def test_meaning_finds_what_shares_no_word_and_downloads_only_if_asked(shop, monkeypatch):
    asked = []

    def similarities(query, texts, may_download, progress, model):
        asked.append(may_download)
        return [0.8 if "ferns" in text else 0.1 for text in texts]

    monkeypatch.setattr(embeddings, "similarities", similarities)
    found = shop.run("search", "plants", "--format", "json").json
    assert (found["ranking"], [hit["text"] for hit in found["hits"]]) == (
        "bm25+meaning",
        ["Water the ferns."],
    )
    shop.run("search", "plants", "--download")
    assert asked == [False, True]


def test_odd_queries(shop):
    shop.write({"memo.md": f"- {HOSTILE}\n"})
    out = shop.run("search", "--words", "::").out
    assert ("<script>" in out, "\x1b" in out) == (True, False)
    assert shop.run("search", "--words", "zebra").out == "Nothing matches.\n"
    assert shop.run("search", " ").code == 2
