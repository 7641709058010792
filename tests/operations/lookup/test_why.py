import re

import pytest

from tests.shop import HOSTILE, KETTLE, LEANING, MEMO, RELEASED, commit_as, decide, open_shop

WOMBAT = "The wombat dislikes Tuesdays."


@pytest.fixture
def shop(tmp_path):
    repo = open_shop(tmp_path / "shop", MEMO + "- Boil water with `tools/boil.sh`.\n")
    repo.commit({"runbook.yaml": RELEASED, "tools/boil.sh": ""})
    return repo


def why(repo, thing):
    result = repo.run("why", thing, "--format", "json")
    assert result.code == 0, result.err
    return result.json


def under(node, label):
    return next(child["children"] for child in node["children"] if child["label"] == label)


def actions(node):
    return [" ".join(event["label"].split()[:3]) for event in under(node, "History")]


def test_every_name_of_a_line(shop):
    (finding,) = shop.findings()
    for thing in (finding["id"], finding["id"][:5], finding["line_id"], "./memo.md:4", "tuesday wombats"):
        node = why(shop, thing)
        assert (node["label"], node["detail"]) == ("memo.md:4 stale", WOMBAT)
    assert under(node, "Leans on")[0]["id"] == "runbook.yaml#deploy"


@pytest.mark.parametrize(
    "thing", ["deploy", "#deploy", "runbook.yaml#deploy", "runbook.yaml:4", "signed tag"]
)
def test_every_name_of_a_rule(shop, thing):
    node = why(shop, thing)
    assert [line["detail"] for line in under(node, "Lines that lean on it")] == [WOMBAT]
    assert [change["id"] for change in under(node, "Changes")] == ["cl-2"]


def test_files_and_entries(shop):
    assert under(why(shop, "tools/boil.sh"), "Named by")[0]["label"].startswith("memo.md:5")
    assert under(why(shop, "memo.md:5"), "Names")[0]["id"] == "tools/boil.sh"
    for thing, label in (("memo.md", "Findings"), ("cl-2", "Lines that it affects")):
        assert [line["detail"] for line in under(why(shop, thing), label)] == [WOMBAT]


def test_who_removed_it_why_and_whether_it_came_back(shop):
    (finding,) = shop.findings()
    decide(shop, finding["id"], "memo", "--user", "Ann", "--reason", "The wombat left.")
    (hit,) = shop.run("search", "--words", "wombat", "--format", "json").json["hits"]
    for thing in ("wombat", finding["id"], finding["line_id"], hit["id"]):
        node = why(shop, thing)
        assert (node["kind"], node["children"][0]["label"]) == ("retired", "It has not come back")
    assert actions(node) == ["Added by Reviewer", "Retired by Ann"]
    assert "Reason: The wombat left." in shop.run("why", "wombat").out
    commit_as(shop, "Bo", {"memo.md": shop.read("memo.md") + LEANING}, "Note it again")
    node = why(shop, hit["id"])
    assert actions(node) == ["Added by Reviewer", "Retired by Ann", "Added by Bo"]
    assert "It was removed, and came back: added by Bo" in shop.run("why", "wombat").out


def test_a_line_that_only_git_saw_go(shop):
    commit = commit_as(shop, "Bo", {"memo.md": f"# Notes\n\n{LEANING}"}, "We sold the kettle")
    out = shop.run("why", "kettle").out
    assert out.startswith(f"memo.md removed by Bo on 2026-03-06 (commit {commit[:7]})")
    assert "Commit message: We sold the kettle" in out
    (hit,) = shop.run("search", "--words", "kettle", "--format", "json").json["hits"]
    shop.commit({"memo.md": f"# Notes\n\n{LEANING}- Note: the kettle needs descaling\n"})
    assert why(shop, hit["id"])["children"][0]["label"] == "It came back, in other words"


def test_a_rewrite_and_a_revert(shop):
    block = decide(shop, "memo.md:3", "memo", "--text", "Order new filters in spring.")
    assert under(why(shop, KETTLE), "Reads today")[0]["detail"] == "Order new filters in spring."
    shop.run("revert", block)
    labels = [event["label"] for event in under(why(shop, KETTLE), "History")]
    assert [label.split()[0] for label in labels] == ["Added", "Rewritten", "Rewritten"]
    assert labels[1].endswith("since reverted")


def test_a_removed_rule(shop):
    decide(shop, "memo.md:4", "both", "--reason", "We no longer deploy.")
    node = why(shop, "#deploy")
    assert (node["label"], node["detail"]) == ("runbook.yaml #deploy removed", "Deploy from a signed tag.")
    assert under(node, "Decisions")[0]["children"][0]["detail"] == WOMBAT


@pytest.mark.parametrize("thing", ["zebra crossing", "memo.md:99", "deadbeef", "", "../../etc/passwd"])
def test_nothing_by_that_name(shop, thing):
    result = shop.run("why", thing)
    assert (result.code, result.out, result.err.startswith("error: ")) == (2, "", True)


def test_text_stays_text(shop):
    shop.write({"memo.md": f'- "]; click n0 href %%{{init}}%% {HOSTILE}\n'})
    assert "\x1b" not in shop.run("why", "memo.md:1").out
    for row in shop.run("why", "memo.md:1", "--format", "mermaid").out.splitlines()[1:]:
        bare = re.sub(r'"(?:[\w .,/?!+=…-]|#\d+;|<br>)*"', "T", row).strip()
        assert re.fullmatch(r"n\d+(\W{1,2}T\W{1,2}| --- n\d+| -->\|T\| n\d+)", bare), row
