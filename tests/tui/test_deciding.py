from tests.tui.support import (
    BACKUP,
    BUILD,
    CACHE,
    DEPLOY,
    FONTS,
    MEMO,
    MUTE,
    QUIET,
    RETRIES,
    blocks,
    driving,
    saved,
)


async def test_a_pass_with_every_outcome_is_one_commit(project):
    before = project.state()
    async with driving(project) as app:
        await app.press("r", "m", "ctrl+l")
        await app.write("Retry 4 times.")
        await app.press("tab")
        await app.write("The queue is flaky.")
        await app.press("enter", "b", "ctrl+l", "enter", "c")
        await app.write("Still noisy")
        await app.press("enter", "n", "e", "ctrl+l")
        await app.write("Warm the cache.")
        await app.press("enter")
        assert "5 of 5 decided" in app.text and "Ready to apply" in app.cursor
        await app.press("a")
        assert "repository project, on branch main" in app.text
        assert project.state() == before
        await app.press("enter")
        assert "Memo lost: 2" in app.text and "Both lost: 1" in app.text
        await app.press("escape")
        assert "runbook 1.3.0" in app.text and "1 commit not pushed" in app.text
    memo, runbook = project.read("memo.md"), project.read("runbook.yaml").partition("changelog")[0]
    assert not [line for line in (DEPLOY, RETRIES, BACKUP, CACHE) if line in memo]
    assert all(f"- {line} [rb 1.3.0" in memo for line in ("The queue is flaky.", "Warm the cache.", MUTE))
    assert "text: Retry 4 times." in runbook and "backup" not in runbook
    (block,) = blocks(project)
    assert [(one["lost"], one["reason"]) for one in block.meta["decisions"]] == [
        ("memo", ""), ("runbook", ""), ("both", ""), ("none", "Still noisy"), ("memo", ""),
    ]  # fmt: skip
    assert project.git("rev-list", "--count", "HEAD") == "2" and not project.git("status", "--porcelain")
    assert project.run("verify").code == 0 and not saved(project)


async def test_keys_that_are_typed_ahead_act_in_order(project):
    async with driving(project) as app:
        await app.write(
            ["r", "m", "ctrl+l", *"Twise", "backspace", "backspace", *"ce.", "tab", *"Flaky.", "enter", "n"]
        )
    assert [(one.lost, one.rule_text, one.text) for one in saved(project).values()] == [
        ("memo", None, None),
        ("runbook", "Twice.", "Flaky."),
        ("none", None, None),
    ]


async def test_escape_never_decides(project):
    before = project.state()
    async with driving(project) as app:
        for key in "mbecp/w?J":
            await app.press(key)
            assert app.app.screen.is_modal, key
            await app.press("escape")
        await app.press("j", "j", "j", "R", "escape", "N", "escape", "escape")
        assert not saved(project)
        await app.press("r", "a", "escape")
    assert project.state() == before and list(saved(project)) == [MUTE]


async def test_keys_are_worded_for_the_finding_and_say_why_they_are_off(project):
    async with driving(project) as app:
        assert "r runbook wins" in app.rows[-2]
        await app.press("j", "j")
        assert "r retire  m use the memo's wording" in app.rows[-2]
        await app.press("j", "b")
        assert "n still true" in app.rows[-2] and "The rule is already gone" in app.rows[-3]
        for key, why in {"a": "nothing to apply", "u": "no decision to undo", "U": "press 4"}.items():
            await app.press(key)
            assert why in app.rows[-3]
    assert not saved(project)


async def test_skip_is_passed_over_and_undo_goes_back(project):
    async with driving(project) as app:
        await app.press("s", "r", "r", "r", "r")
        assert "1 finding still to decide" in app.cursor
        await app.press("r", "u")
        assert app.cursor == CACHE
        assert list(saved(project)) == [RETRIES, BACKUP, MUTE]


async def test_one_cause_is_counted_first_and_undone_together(project):
    async with driving(project) as app:
        await app.press("R")
        assert "No other undecided finding shares its cause" in app.text
        await app.press("j", "j", "j", "R")
        assert "Retire 2 lines?" in app.text and not saved(project)
        await app.press("enter")
        assert {text: one.lost for text, one in saved(project).items()} == {MUTE: "memo", CACHE: "memo"}
        await app.press("u")
    assert not saved(project)


async def test_behind_lines_are_confirmed_together_after_their_changes_are_shown(project):
    async with driving(project) as app:
        await app.press("G", "R")
        assert "no reason to change them all" in app.text
        await app.press("N")
        assert "Confirm 2 lines?" in app.text and "[-main-] {+release+}" in app.text
        await app.press("enter", "a", "enter")
    expected = MEMO.replace(f"{BUILD} [rb 1.0.0 cl-1]", f"{BUILD} [rb 1.2.0 cl-3]")
    assert project.read("memo.md") == expected.replace(f"{FONTS} [rb 1.1.0 cl-2]", f"{FONTS} [rb 1.2.0 cl-3]")


async def test_a_suggested_fix_starts_the_rewrite_and_can_be_taken_for_a_whole_cause(project, judges):
    verdicts = judges["rules"].verdicts
    for line in (MUTE, CACHE):
        verdicts[line] = (*verdicts[line][:4], {"cause": "renamed", "replacement": line.upper()})
    async with driving(project) as app:
        await app.press("j", "j", "j", "e", "enter")
        assert saved(project)[MUTE].text == MUTE.upper()
        await app.press("u", "E", "enter")
    assert [one.text for one in saved(project).values()] == [MUTE.upper(), CACHE.upper()]


async def test_the_editor_refuses_wording_that_cannot_stand_and_keeps_what_was_typed(project):
    async with driving(project) as app:
        await app.press("b", "enter")
        assert "The rule says this already" in app.text
        await app.press("escape", "m", "ctrl+l", "enter")
        assert "The rule needs wording" in app.text
        await app.write("Use AKIA" + "Q7RT2LMZ9XWB4KD6")
        await app.press("enter")
        assert "holds a credential" in app.text and "Use AKIA" in app.text
    assert not saved(project)


async def test_wording_that_does_not_fit_its_place_is_refused_in_the_editor(repo, judges):
    repo.commit(
        {"AGENTS.md": "| tool | use |\n| --- | --- |\n| ruff | lint |\n", "memo.md": "- Ruff formats too.\n"}
    )
    async with driving(repo) as app:
        await app.press("2", "p", "enter", "m", "ctrl+l")
        await app.write([*"No cells", "enter"])
        assert "That cannot be written" in app.text and not saved(repo)
        await app.write(["ctrl+l", *"ruff | all", "enter"])
        await app.press("a", "enter")
    assert repo.read("AGENTS.md").endswith("| ruff | all |\n")


async def test_a_fresh_line_is_set_against_any_rule_and_that_resumes(project):
    async with driving(project) as app:
        await app.press("2", "G", "p")
        await app.write("logs")
        await app.press("enter", "m", "enter")
    async with driving(project) as app:
        assert "PICKED BY YOU" in app.text
        await app.press("2", "G")
        assert "Keep logs for 30 days." in app.text and "Decided: amend rule" in app.text
        await app.press("a", "enter")
    assert f"id: logs\n    text: {QUIET}" in project.read("runbook.yaml") and QUIET not in project.read(
        "memo.md"
    )


async def test_a_line_with_no_rule_is_promoted(project):
    async with driving(project) as app:
        await app.press("2", "G", "k")
        assert "It adds to the rule: cold bucket" in app.text
        await app.press("j", "b")
        assert "No rule is involved" in app.rows[-3]
        await app.press("m", "enter", "a", "enter")
    runbook = project.read("runbook.yaml")
    assert f"text: {QUIET}" in runbook and "text: Keep logs for 30 days." in runbook


async def test_any_rule_can_be_removed_from_the_runbook_tab(project):
    async with driving(project) as app:
        await app.press("3", "j", "r")
        assert "no memo line is involved" in app.rows[-3]
        await app.press("m", "ctrl+l", "enter", "a", "enter")
    assert "retries" not in project.read("runbook.yaml").partition("changelog")[0]
    assert project.read("memo.md") == MEMO


async def test_a_pass_resumes_and_a_decision_whose_finding_is_gone_can_be_dropped(project):
    async with driving(project) as app:
        await app.press("r", "n")
    project.commit({"memo.md": MEMO.replace(DEPLOY, "Something else.")})
    async with driving(project) as app:
        assert "Resumed your pass, with 2 saved decisions" in app.text and app.cursor == BACKUP
        await app.press("j", "j", "j")
        assert DEPLOY in app.cursor and "It will be skipped: the line has changed" in app.text
        await app.press("x")
        assert "NO LONGER FOUND" not in app.text
    assert list(saved(project)) == [RETRIES]


async def test_a_reason_joins_a_decision_and_dropping_it_asks_first(project):
    async with driving(project) as app:
        await app.press("r", "k", "c")
        await app.write("Old habit")
        await app.press("enter", "x")
        assert saved(project)[DEPLOY].reason == "Old habit"
        await app.press("enter")
    assert not saved(project)


async def test_a_rule_that_another_decision_changes_says_so(project):
    async with driving(project) as app:
        await app.press("b", "ctrl+l", "enter", "3")
        assert "Another of your decisions removes this rule" in app.text


async def test_the_mouse_moves_decides_and_applies(project):
    async with driving(project) as app:
        await app.click(BACKUP)
        await app.click("r retire")
        await app.click("Runbook  4")
        assert "Changelog of runbook.yaml" in app.text
        await app.click("a apply 1")
        await app.click("enter apply")
    assert project.read("memo.md") == MEMO.replace(f"- {BACKUP} [rb 1.2.0 cl-3]\n", "")
