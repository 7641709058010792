"""A pass before it is applied, and after."""

from collections.abc import Sequence

from reconcile_tui.documents.text import plural, shorten
from reconcile_tui.operations.garbage_pass.apply import Applied, Preview
from reconcile_tui.operations.garbage_pass.plan import Plan
from reconcile_tui.operations.garbage_pass.story import OUTCOMES, tally
from reconcile_tui.tui.pages.words import outcome
from reconcile_tui.tui.typeset import BLANK, Text, bullets, heading, prose, section, sentence, spread

_WARNING = ("! ", "warn strong")
_LISTED = 30


def preview_page(preview: Preview, width: int) -> list[Text]:
    plan = preview.plan
    if not plan.units:
        return [[("No decision can be applied.", "strong")], *_skips(plan, width)]
    outcomes = ", ".join(f"{OUTCOMES[side]} {count}" for side, count in tally(plan).items())
    left = plural(preview.remaining, "finding") if preview.remaining else "No finding"
    new = [f"{one.line.path}:{one.line.line} {one.kind}: {one.reason}" for one in preview.introduced]
    return [
        *prose(f"{plural(len(plan.units), 'decision')}: {outcomes}.", width, "strong"),
        *prose(f"Into {preview.destination}. {left} will remain.", width),
        *_versions(plan),
        *warning_rows(preview.warnings, width),
        *_skips(plan, width),
        *section("New findings that this would cause", bullets(new, width, _WARNING), width),
        *diff_rows(preview.diff, width),
    ]


def summary_page(applied: Applied, width: int) -> list[Text]:
    plan, rows = applied.plan, []
    if applied.block:
        where = f"in commit {applied.commit[:7]}" if applied.commit else "with no commit here"
        rows += prose(f"Recorded block {applied.block.short} {where}.", width, "good", [("✓ ", "good")])
    else:
        rows += prose("Every decision was skipped, so nothing was changed.", width, "warn")
    rows += [*_versions(plan), *warning_rows(applied.warnings, width), *_skips(plan, width)]
    for side, count in tally(plan).items():
        decisions = [unit.decision for unit in plan.units if unit.decision.lost == side][:_LISTED]
        listed: list[Text] = [
            spread([(one.line_text, "")], [(f"  {outcome(one)}", "muted")], width) for one in decisions
        ]
        listed += [[(f"and {count - _LISTED:,} more", "muted")]] * (count > _LISTED)
        rows += section(f"{sentence(OUTCOMES[side])}: {count}", listed, width)
    return rows


def warning_rows(warnings: Sequence[str], width: int) -> list[Text]:
    return [row for warning in warnings for row in prose(warning, width, "warn", [_WARNING])]


def diff_rows(diff: str, width: int) -> list[Text]:
    rows: list[Text] = []
    lines = diff.split("\n")[:-1]
    titles = {
        place - 2
        for place, line in enumerate(lines)
        if line.startswith("@@")
        and lines[place - 1].startswith("+++ ")
        and lines[place - 2].startswith("--- ")
    }
    for place, line in enumerate(lines):
        if place in titles:
            old, new = line[4:], lines[place + 1][4:]
            rows += [BLANK, heading(f"{old[2:]} (deleted)" if new == "/dev/null" else new[2:], width)]
        elif line.startswith("@@"):
            rows.append([(line, "accent")])
        elif place - 1 not in titles:
            style = {"+": "good", "-": "bad"}.get(line[:1], "muted")
            for number, row in enumerate(prose(line[1:], width - 3, style)):
                rows.append([(" " if number else line[:1], f"{style} strong"), ("│ ", "border"), *row])
    return rows


def _versions(plan: Plan) -> list[Text]:
    return [[(f"{path}: {old} → ", ""), (new, "strong")] for path, (old, new) in plan.versions.items()]


def _skips(plan: Plan, width: int) -> list[Text]:
    skips = [f"“{shorten(one.decision.line_text)}”: {one.why}" for one in plan.skipped]
    return section("Skipped on both sides, and still saved", bullets(skips, width, _WARNING), width)
