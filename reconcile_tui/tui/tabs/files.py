"""What discovery picked and why, what it passed over, and the warnings."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from reconcile_tui.documents.text import plural
from reconcile_tui.model import Source
from reconcile_tui.tui.tabs.tab import Tab, title
from reconcile_tui.tui.typeset import BLANK, Text, bullets, prose, sentence, spread, tail
from reconcile_tui.tui.widgets.rows import Title


class Note(NamedTuple):
    name: str
    aside: str = ""
    facts: tuple[str, ...] = ()
    style: str = ""


class FilesTab(Tab[Note]):
    NAME = "files"

    def build(self) -> list[Note | Title]:
        contents = self.review.contents
        found, sources = contents.workspace.found, contents.workspace.sources
        lines = Counter(line.path for line in contents.lines)
        groups = {
            "Warnings": [Note(warning, style="warn") for warning in self.review.report.warnings],
            "Runbooks": [
                _note(sources[one.path], f"{plural(len(one.rules), 'rule')} · {one.version}")
                for one in contents.runbooks
            ],
            "Memos": [_note(memo, plural(lines[memo.path], "line")) for memo in contents.memos],
            "Passed over": [Note(path, why, style="muted") for path, why in found.skipped],
        }
        rows: list[Note | Title] = []
        for name, notes in groups.items():
            rows += [title(name, str(len(notes))), *notes] if notes else []
        return rows

    def identity(self, row: Note) -> Hashable:
        return row.name

    def draw_row(self, row: Note, width: int) -> Text:
        aside = f"  {row.aside}" if row.aside and len(row.aside) < width // 2 else ""
        if row.style == "warn":
            return [("! ", "warn"), (row.name, "warn")]
        return spread([(f"  {tail(row.name, width - len(aside) - 2)}", row.style)], [(aside, "muted")], width)

    def details(self, row: Note, width: int, height: int | None) -> list[Text]:
        choose = (
            "To choose the files yourself, give --runbook and --memo, or list them in .reconcile/config.yaml."
        )
        return [
            *prose(row.name, width, "warn" if row.style == "warn" else "strong"),
            *prose(sentence(row.aside), width, "muted"),
            *bullets(row.facts, width),
            BLANK,
            *(prose(choose, width, "muted") if row.aside else []),
        ]

    def topic(self) -> str | None:
        return row.name if (row := self.rows.current) and row.aside else None


def _note(source: Source, size: str) -> Note:
    limit = source.limit
    loads = limit and " or ".join(
        f"{count:,} {unit}"
        for count, unit in ((limit.lines, "lines"), (limit.characters, "characters"))
        if count
    )
    facts = (
        source.why and f"Why it was picked: {source.why}",
        source.agent and f"Read by {source.agent}.",
        source.scope and f"It binds only {', '.join(source.scope)}.",
        loads and f"Its agent loads at most {loads}.",
        source.private and "Private: its text and its chain stay out of the repository.",
        source.report_only and "Its agent regenerates it, so its lines are reported and never edited.",
        source.log and "A daily log: it gets no verdicts without --logs.",
    )
    return Note(source.path, size, tuple(fact for fact in facts if isinstance(fact, str) and fact))
