"""Where the pass stands: the page at the end of the findings, and the whole story when there are none."""

from collections import Counter

from reconcile_tui.documents.text import plural
from reconcile_tui.tui.pages.notices import hint
from reconcile_tui.tui.pages.words import outcome
from reconcile_tui.tui.review import Review
from reconcile_tui.tui.typeset import BLANK, Text, prose


def standing_title(review: Review) -> Text:
    if not review.contents.memos:
        return [("No memo found", "warn")]
    if left := review.total - review.decided:
        return [(f"{plural(left, 'finding')} still to decide", "muted")]
    if review.judging:
        return [("Still judging…", "muted")]
    if review.decisions:
        return [("✓ Ready to apply", "good")]
    return [("✓ Nothing to reconcile", "good")]


def standing_page(review: Review, width: int) -> list[Text]:
    rows: list[Text] = [[(words, f"{style} strong") for words, style in standing_title(review)]]
    if not review.contents.memos:
        return rows + _no_memo(width)
    tiers = Counter(case.tier for key, case in review.cases.items() if key not in review.decisions)
    outcomes = ", ".join(
        f"{name} {n}" for name, n in Counter(map(outcome, review.decisions.values())).items()
    )
    if outcomes:
        said = f"{plural(len(review.decisions), 'decision')} saved: {outcomes}. No file has changed yet."
    elif review.judging:
        said = "Verdicts are still coming in. Findings join the queue as they are made."
    elif review.total:
        said = "Nothing is decided yet. You can apply after any number of decisions."
    else:
        lines, rules = (
            plural(len(review.contents.lines), "memo line"),
            plural(len(review.contents.rules), "rule"),
        )
        said = f"The {review.report.judge} judge set {lines} against {rules}, and flags none."
    if kept := len(review.report.kept):
        said += f" Earlier decisions keep {plural(kept, 'finding')} quiet."
    rows += [*prose(said, width), BLANK]
    rows += hint("apply", "See the exact diff, then apply it as one commit.", width) if outcomes else []
    rows += hint("up", "Go back to what is still open.", width) if tiers["finding"] else []
    optional = {"worth a look": tiers["doubtful"], "behind the runbook": tiers["behind"]}
    if below := " and ".join(f"{plural(n, 'line')} {name}" for name, n in optional.items() if n):
        rows += hint("down", f"If you like, go on to {below}. They fail no check.", width)
    rows += hint("memo", "Read the memo, and decide on any line: a judge can miss things.", width)
    if warnings := len(review.report.warnings):
        rows += hint("files", f"See {plural(warnings, 'warning')} about what was read.", width)
    return rows + ([] if outcomes else hint("judge", "Ask another judge.", width))


def _no_memo(width: int) -> list[Text]:
    what = (
        "A memo holds what the agent learned: memo.md, MEMORY.md, or its own memory folder. "
        "There is a runbook here, but nothing to set against it."
    )
    return [
        *prose(what, width),
        BLANK,
        *hint("init", "Start memo.md. Nothing is overwritten or committed.", width),
        *hint("files", "See what was picked, and what was passed over.", width),
        *hint("quit", "Quit, then name yours: reconcile --memo FILE", width),
    ]
