"""The two rows at the top: the workspace with the state of the pass, and the tabs."""

from reconcile_tui.documents.text import shorten
from reconcile_tui.operations.persistence import Persistence
from reconcile_tui.tui.actions import TABS
from reconcile_tui.tui.pages.notices import meter
from reconcile_tui.tui.review import Review
from reconcile_tui.tui.typeset import Text, fit, width_of
from reconcile_tui.tui.widgets.bar import Part


def header_row(name: str, review: Review, state: Persistence | None, width: int) -> list[Part]:
    roomy = width >= 110
    main, *others = review.contents.runbooks
    version = f" · runbook {shorten(main.version, 14)}" + (f" +{len(others)}" if others else "")
    safety: Text = []
    if state:
        summary = shorten(state.summary, 60 if roomy else 22)
        safety = [(f"   ⚠ {summary}", "warn")] if summary else [("   ✓ pushed", "good")]
    progress: Text = []
    if review.total:
        count = f" {review.decided:,} of {review.total:,}" + " decided" * (
            roomy or not state or not state.summary
        )
        progress = [("  ", ""), *meter(review.decided, review.total, 20 if roomy else 8), (count, "")]
    room = width - width_of(progress) - width_of(safety)
    brand = "reconcile · " if room >= len(name) + len(version) + 12 else ""
    left = [(brand, "key"), (shorten(name, max(room - len(version), 8)), "strong"), (version, "muted")]
    return [Part(fit(left, room)), Part(progress), Part(safety, "push")]


def tabs_row(current: str, review: Review, judge: Text, width: int) -> list[Part]:
    warnings = len(review.report.warnings)
    parts = []
    for action in TABS[2:]:
        label = f" {action.label} "
        here = action.name == current
        text = [(f" {action.keys}", "tab" if here else "key"), (label, "tab" if here else "")]
        if action.name == "files" and warnings:
            text.append((f"⚠ {warnings} ", "warn"))
        parts.append(Part(text, action.name))
    room = width - sum(width_of(part.text) for part in parts)
    return [*parts, Part([(" " * (room - width_of(judge)), "")]), Part(judge, "judge")]


def judge_label(
    name: str, progress: tuple[str, int, int] | None, unavailable: str | None, width: int
) -> Text:
    if progress:
        step, done, total = progress
        share = f" {done / total:.0%}" if total else "…"
        return [("J ", "key"), (f"{name}: {shorten(step, max(width - 72, 10))}{share}", "accent")]
    if unavailable:
        return [("J ", "key"), (f"rules: no {unavailable} judge", "warn")]
    return [("J ", "key"), (f"{name} judge", "muted")]
