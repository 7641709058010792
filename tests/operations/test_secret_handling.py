"""Secrets that one line alone does not give away."""

import sys

import pytest

VALUE = "Zq8wLk2mNp4x"
BODY = "MIIEowIBAAKCAQEA7bq1Zx9QmF3kLp0vYt2HnR8sWc4JdE6uGa5TiKoXyBzN1MqV"
KEY = "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n"
KEY += f"{BODY}\n\n{BODY[::-1]}\n-----END RSA PRIVATE KEY-----\n"
TOKEN = "ghp_" + "a1B2" * 9
HIDING_PLACES = [
    (KEY, BODY),
    (f"- Log in with curl -s -u admin:{VALUE} https://x.internal\n", VALUE),
    (f"- sshpass -p {VALUE} ssh host\n", VALUE),
    (f"- mysql -u root -p{VALUE} app\n", VALUE),
    (f"| Host | Password | Note |\n|---|---|---|\n| web | none | |\n| db | `{VALUE}` | old |\n", VALUE),
    (f"- Password:\n  - {VALUE}\n", VALUE),
    (f"<!-- token {TOKEN} -->\n", TOKEN),
    (f"- A note. <!-- {TOKEN} -->\n", TOKEN),
    (f"## {TOKEN}\n\n- Under it.\n", TOKEN),
]


def written(repo, home):
    folders = (repo.root / ".reconcile", home)
    return b"".join(file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file())


@pytest.mark.parametrize(("memo", "value"), HIDING_PLACES)
def test_it_is_found_masked_and_can_be_retired(game, home, memo, value):
    game.commit({"memo.md": f"- Above.\n\n{memo}\nBelow.\n"})
    shown = [game.run(*command).out for command in (["check"], ["handoff"], ["search", "db above"])]
    assert game.run("resolve", "memo.md:1", "--lost", "memo").code == 0
    found = [finding["id"] for finding in game.findings() if finding["kind"] == "secret"]
    assert game.run("resolve", *found, "--lost", "memo").code == 0
    assert value not in game.read("memo.md") + "".join(shown) + game.run("why", "memo.md").out
    assert value.encode() not in written(game, home)
    assert game.read("memo.md").endswith("Below.\n")


@pytest.mark.parametrize(
    "memo",
    [
        "- curl -u $USER:$PASS https://x; mysql -u root -p app2024; ssh -p 222222 host\n",
        "| Model | Token | Cost |\n|---|---|---|\n| a | 128000 | 1 |\n| b | API_KEY_2 | 2 |\n",
        "- Token:\n  - rotated every 30 days\n",
    ],
)
def test_look_alikes_are_left_alone(game, memo):
    game.commit({"memo.md": memo})
    assert game.findings() == []


def test_a_key_that_a_worker_wrote_stays_out_of_its_block(game, home):
    script = f"open('memo.md', 'a').write({chr(10) + KEY!r})"
    game.run("run", "--worker", "night", "--", sys.executable, "-c", script)
    assert b"[redacted]" in written(game, home)
    assert BODY.encode() not in written(game, home)


def test_a_runbooks_table_is_masked_too(repo):
    repo.commit({"AGENTS.md": f"| Host | Password |\n|-|-|\n| db | {VALUE} |\n", "MEMORY.md": "- A note.\n"})
    assert "db | [redacted]" in repo.run("search", "db").out


def test_a_new_secret_is_refused_by_its_line_on_disk(game):
    game.write({"memo.md": game.read("memo.md") + f"- {TOKEN}\n"})
    assert "memo.md:8: this line holds a secret" in game.run("resolve", "memo.md:3", "--lost", "memo").err


def test_a_keep_does_not_cover_a_secret_added_in_a_comment(game):
    game.commit({"memo.md": f"- The test token is {TOKEN}\n"})
    game.run("resolve", "memo.md:1", "--lost", "none")
    assert game.findings() == []
    game.write({"memo.md": f"- The test token is {TOKEN} <!-- {TOKEN.replace('a', 'z')} -->\n"})
    assert [finding["kind"] for finding in game.findings()] == ["secret"]
