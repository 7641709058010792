"""The rules judge's verdicts as JSON, which a cache can hold and a second process can hand back."""

from collections.abc import Generator, Iterator, Sequence

from reconcile_tui.model import Finding, Line, Rule
from reconcile_tui.workspace.cache import second_process
from reconcile_tui.workspace.cache.rows import Row, as_row, rule_from

_FEWEST_SHARED = 1000  # with fewer lines, a second process costs about as much as it saves


def shared_rows(lines: Sequence[Line], rules: Sequence[Rule]) -> Generator[Row | None, None, None]:
    """As `judged_rows`, on two cores where that pays: a second process works back from the last line."""
    if len(lines) < _FEWEST_SHARED or not second_process.has_second_core():
        yield from judged_rows(lines, rules)
        return
    with second_process.started(judged_rows, lines[::-1], rules) as its_rows:
        ours = judged_rows(lines, rules)
        left = len(lines)
        while left > len(theirs := its_rows()):
            yield next(ours)
            left -= 1
    yield from reversed(theirs[:left])


def judged_rows(lines: Sequence[Line], rules: Sequence[Rule]) -> Iterator[Row | None]:
    """One for each line, in order; None where there is no finding."""
    from reconcile_tui.judges.rules.judge import RulesJudge  # slow to import

    for ruling in RulesJudge().judge(lines, rules):
        rows = {finding.line.id: _row(finding) for finding in ruling.findings}
        yield from (rows.get(line.id) for line in ruling.lines)


def _row(found: Finding) -> Row:
    change = found.change and [*map(id, found.line.unseen)].index(id(found.change))
    nested = found.rule, found.also, found.line_marks, found.rule_marks
    plain = found.suggested_loser, found.judge, found.replacement, found.cause
    return [found.kind, found.reason, found.confidence, change, *as_row(nested), *plain]


def finding_from(row: Row, line: Line) -> Finding:
    kind, reason, confidence, change, rule, also, line_marks, rule_marks, loser, judge, replacement, cause = (
        row
    )
    return Finding(
        *(kind, line, reason, confidence, rule and rule_from(rule), loser, judge),
        change=None if change is None else line.unseen[change],
        also=tuple(map(rule_from, also)),
        line_marks=tuple(line_marks),
        rule_marks=tuple(rule_marks),
        replacement=replacement,
        cause=cause,
    )
