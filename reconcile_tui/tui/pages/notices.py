"""Pages for when there is nothing to review, or something went wrong."""

from reconcile_tui.errors import ReconcileError
from reconcile_tui.tui.actions import key_of
from reconcile_tui.tui.typeset import BLANK, Draw, Text, bullets, prose, section, sentence
from reconcile_tui.workspace.discovery.search import Found

_MOST_SKIPPED = 5


def hint(action: str, words: str, width: int) -> list[Text]:
    return prose(words, width, lead=[(f"{key_of(action)}  ", "key")])


def meter(done: int, total: int, width: int, style: str = "good") -> Text:
    """Full only when all is done, and empty only when nothing is."""
    full = width if done >= total else min(max(width * done // total, bool(done)), width - 1)
    return [("━" * full, style), ("─" * (width - full), "border")]


def loading_page(name: str, step: str, done: int, total: int, tick: int) -> Draw:
    def draw(width: int) -> list[Text]:
        size = min(width, 40)
        bar = meter(done, total, size, "accent")
        if not done:
            start = tick * 2 % max(size - 5, 1)
            bar = [("─" * start, "border"), ("━" * 6, "accent"), ("─" * (size - start - 6), "border")]
        count = f" {done:,} of {total:,}" if total else ""
        return [[("reconcile", "key"), (f" · {name}", "")], BLANK, bar, [(f"{step}…{count}", "muted")]]

    return draw


def failure_page(error: ReconcileError, comfort: str = "") -> Draw:
    def draw(width: int) -> list[Text]:
        place = ":".join(str(part) for part in (error.path, error.line) if part)
        problem = f"{place}: {error.problem}" if place else sentence(error.problem)
        rows = prose(problem, width, "bad", [("✗ ", "bad strong")])
        for words, style in ((error.fix, ""), (comfort, "muted")):
            rows += [BLANK, *prose(words, width, style, [("  ", "")])] if words else []
        return rows

    return draw


def unreadable_page(error: ReconcileError) -> Draw:
    failure = failure_page(error, f"Nothing was changed. Once it is fixed, {key_of('reload')} tries again.")
    return lambda width: [[("This workspace cannot be read", "strong")], BLANK, *failure(width)]


def no_runbook_page(name: str, found: Found) -> Draw:
    what = (
        "A runbook holds the rules that people keep for an agent: "
        "runbook.yaml, RUNBOOK.md, AGENTS.md, CLAUDE.md or the like."
    )
    files = "runbook.yaml" + ("" if found.memos else ", memo.md")

    def draw(width: int) -> list[Text]:
        skipped = [*found.warnings, *(f"{path}: {why}" for path, why in found.skipped)][:_MOST_SKIPPED]
        return [
            *prose(f"No runbook found in {name}", width, "strong"),
            BLANK,
            *prose(what, width, "muted"),
            BLANK,
            *hint(
                "init",
                f"Start one. This writes {files} and .reconcile/config.yaml, and commits nothing.",
                width,
            ),
            BLANK,
            *prose("Or quit, and run one of these:", width, "muted"),
            [("   reconcile --runbook FILE", "accent"), ("   if yours has another name", "muted")],
            [("   reconcile demo          ", "accent"), ("   to try a pass on a sample", "muted")],
            *section("Passed over", bullets(skipped, width), width),
        ]

    return draw
