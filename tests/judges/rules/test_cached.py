from dataclasses import replace

import pytest

from reconcile_tui.judges.rules.cached import CachedRulesJudge
from reconcile_tui.judges.rules.judge import RulesJudge
from reconcile_tui.model import Context
from reconcile_tui.operations.demo import build_demo
from reconcile_tui.workspace.reading.load import load
from reconcile_tui.workspace.workspace import open_workspace


@pytest.fixture
def sample(tmp_path):
    return load(open_workspace(build_demo(tmp_path / "sample")))


@pytest.fixture
def asked(monkeypatch):
    """The ids of the lines that reach the judge itself."""
    ids, judge = [], RulesJudge.judge
    monkeypatch.setattr(
        RulesJudge,
        "judge",
        lambda self, lines, rules: ids.extend(x.id for x in lines) or judge(self, lines, rules),
    )
    return ids


def findings(judge, lines, rules):
    return [finding for ruling in judge.judge(lines, rules) for finding in ruling.findings]


def test_it_finds_what_the_judge_finds_cold_and_warm(sample, tmp_path):
    expected = findings(RulesJudge(), sample.lines, sample.rules)
    assert {finding.kind for finding in expected} >= {"contradicting", "absorbed", "stale"}
    for _ in range(2):
        assert findings(CachedRulesJudge(tmp_path), sample.lines, sample.rules) == expected


def test_a_verdict_does_not_depend_on_the_other_lines(sample):
    alone = [found for line in sample.lines for found in findings(RulesJudge(), [line], sample.rules)]
    assert alone == findings(RulesJudge(), sample.lines, sample.rules)


@pytest.mark.parametrize(
    "edit", [{"text": "Other."}, {"context": Context(("Never",))}, {"shape": "fence"}, {"unseen": ()}]
)
def test_only_a_changed_line_is_judged_again(sample, asked, tmp_path, edit):
    judge = CachedRulesJudge(tmp_path)
    findings(judge, sample.lines, sample.rules)
    asked.clear()
    changed = next(line for line in sample.lines if line.unseen)
    moved = [replace(line, line=line.line + 1, **(edit if line is changed else {})) for line in sample.lines]
    findings(judge, moved, sample.rules)
    assert asked == [changed.id]


def test_a_changed_rule_has_every_line_judged_again(sample, asked, tmp_path):
    judge = CachedRulesJudge(tmp_path)
    findings(judge, sample.lines, sample.rules)
    findings(judge, sample.lines, [replace(sample.rules[0], text="Other."), *sample.rules[1:]])
    assert asked == 2 * [line.id for line in sample.lines]
