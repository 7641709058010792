from tests.chain.support import INVOICE, MEMO, STAGING, THUMBNAILS
from tests.operations.doctor.support import TOKEN

MORE = f"- Push with {TOKEN}\n  - Only from the office.\n\n## Tills\n\nNever:\n\n- Reboot a till at noon.\n"


def test_healthy_lines_go_with_their_context_and_nothing_is_written(repo):
    repo.commit({"memo.md": MEMO + MORE})
    before = repo.state()
    packet = repo.run("handoff", "--format", "json").json
    assert (
        repo.run("handoff").out
        == packet["text"]
        == (
            "Runbook: runbook.yaml 1.4.0\n\n"
            "Recent changes:\n- 1.4.0 changed #deploy-branch: Deploy only from the release branch.\n\n"
            f"## memo.md > Memo\n- {STAGING}\n- {THUMBNAILS}\n- {INVOICE}\n\n"
            "## memo.md > Memo > Tills\n- Never:\n  - Reboot a till at noon.\n\n"
            "Held back: 3 flagged lines (2 secret, 1 contradicting).\n"
        )
    )
    assert packet["held_back"] == 3 and repo.state() == before


def test_a_query_picks_lines_but_keeps_their_lead_in(repo):
    repo.commit({"memo.md": MEMO + MORE})
    text = repo.run("handoff", "--query", "rebooting").out
    assert "- Never:\n  - Reboot a till at noon.\n" in text and STAGING not in text and "Left out: 4" in text


def test_the_budget_is_never_passed(repo):
    repo.commit({"memo.md": MEMO + MORE})
    assert repo.run("handoff", "--budget", 20).code == 2
    counts = []
    for budget in range(115, 450, 37):
        packet = repo.run("handoff", "--budget", budget, "--format", "json").json
        assert len(packet["text"]) <= budget and len(packet["lines"]) + packet["left_out"] == 5
        counts.append(len(packet["lines"]))
    assert (counts[0], counts[-1]) == (0, 5)
