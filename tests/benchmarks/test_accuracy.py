import pytest

from benchmarks.accuracy import CaseError, Example, Outcome, read_case, score


def outcome(label, verdict, cited=5):
    return Outcome("case", Example("", 1, label, rule_lines=[5]), verdict, {"line": cited, "end_line": cited})


def test_the_figures_match_a_worked_example():
    figures = score(
        [
            outcome("contradicting", "contradicting"),
            outcome("contradicting", "stale"),
            outcome("absorbed", "absorbed", cited=9),
            outcome("fresh", "absorbed"),
            *[outcome("fresh", "fresh")] * 3,
        ]
    )
    assert (figures["contradicting_precision"], figures["contradicting_recall"]) == (1, 0.5)
    assert (figures["absorbed_precision"], figures["absorbed_recall"]) == (0.5, 1)
    assert figures["macro_f1"] == pytest.approx((2 / 3 + 2 / 3 + 0) / 3)
    assert (figures["fresh_flagged"], figures["right_rule"]) == (0.25, 0.5)


@pytest.mark.parametrize(
    "row",
    [
        "not JSON",
        '{"text": "A."}',
        '{"text": "A.", "written_at": 2, "label": "fresh"}',
        '{"text": "A.", "written_at": 1, "label": "wrong"}',
    ],
)
def test_a_bad_row_is_named(tmp_path, row):
    (tmp_path / "runbook.1.md").write_text("- A rule.\n")
    (tmp_path / "memo.jsonl").write_text(f"\n{row}\n")
    with pytest.raises(CaseError, match=r"memo\.jsonl:2: "):
        read_case(tmp_path)
