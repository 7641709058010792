"""The chain, newest block first, with whether it verifies."""

from collections.abc import Hashable

from reconcile_tui.chain.story import when
from reconcile_tui.documents.text import plural
from reconcile_tui.errors import ReconcileError
from reconcile_tui.model import SHORT
from reconcile_tui.operations.log import Entry, entries
from reconcile_tui.operations.verify import Verification, verify
from reconcile_tui.tui.background import in_thread
from reconcile_tui.tui.pages.notices import failure_page
from reconcile_tui.tui.pages.passes import warning_rows
from reconcile_tui.tui.screens.pending import PendingDialog, Prepared
from reconcile_tui.tui.tabs.tab import Tab
from reconcile_tui.tui.typeset import BLANK, Text, bullets, prose, section, spread
from reconcile_tui.tui.widgets.rows import Title

_BRIEF = 100  # rows
_EMPTY = "No blocks yet. Each pass that you apply adds one, which says who decided what, and which side lost."
_MEND = "Restore the files from git. If the gap is honest: reconcile verify --accept HASH --reason TEXT"


class ChainTab(Tab[Entry]):
    NAME = "chain"
    wanted: str | None = None  # the hash of a block to go to, once the chain is read
    _entries: list[Entry] | None = None
    _verified: Verification | None = None
    _error: ReconcileError | None = None

    def build(self) -> list[Entry | Title]:
        return [Title(self._state), *reversed(self._entries or ())]

    def rebuild(self) -> None:
        super().rebuild()
        if self._entries is None:
            self.run_worker(self._read(), exclusive=True)
        elif self.wanted:
            self.go_to(lambda entry: entry.block.hash == self.wanted)
            self.wanted = None

    async def _read(self) -> None:
        try:
            self._entries = await in_thread(lambda: entries(self.session.blocks))
            self.rebuild()
            self._verified = await in_thread(lambda: verify(self.session.workspace))
        except ReconcileError as error:
            self._error = error
        self.redraw()

    def _state(self, width: int) -> Text:
        if self._error:
            return [(f"✗ {self._error}", "bad")]
        return _verdict(self._verified) if self._verified else [("Reading the chain…", "muted")]

    def identity(self, row: Entry) -> Hashable:
        return row.block.hash

    def draw_row(self, row: Entry, width: int) -> Text:
        note = (" edited", "bad") if not row.intact else (" reverted" * row.reverted, "warn")
        day = f" {when(row.block)[:10]} "
        return spread([(day, "muted"), (row.headline, "muted" if row.reverted else "")], [note], width)

    def details(self, row: Entry, width: int, height: int | None) -> list[Text]:
        block = row.block
        facts = [
            f"block {block.short}",
            when(block),
            *(["private"] if block.meta.get("private") else []),
        ]
        rows = [*prose(row.headline, width, "strong"), [(" · ".join(facts), "muted")]]
        rows += warning_rows(["It no longer matches its hash."] * (not row.intact), width)
        rows += warning_rows(["A later block reverts it."] * row.reverted, width)
        for line in row.details[: height and _BRIEF]:
            inner = line.startswith("  ")
            rows += prose(line.strip(), width, "" if inner else "accent", [("  " * inner, "")])
        if height and len(row.details) > _BRIEF:
            rows.append([("… ", "muted"), ("enter", "key"), (" shows all of it", "muted")])
        return rows

    def empty(self, width: int) -> list[Text]:
        if self._error:
            return failure_page(self._error)(width)
        return [] if self._entries is None else prose(_EMPTY, width)

    def do_verify(self) -> object:
        def prepare() -> Prepared:
            self._verified = result = verify(self.session.workspace)
            self.call_later(self.redraw)
            return Prepared(lambda width: _verification_page(result, width))

        return self.app.push_screen(PendingDialog("Verify the chain", "Checking every block…", prepare))


def _verdict(result: Verification) -> Text:
    if result.ok:
        return [("✓ The chain verifies", "good strong"), (f"  {plural(result.blocks, 'block')}", "muted")]
    return [
        ("✗ The chain is broken", "bad strong"),
        (f"  {plural(len(result.problems), 'problem')}", "muted"),
    ]


def _verification_page(result: Verification, width: int) -> list[Text]:
    problems = bullets((f"{one.kind}: {one.message}" for one in result.problems), width, ("✗ ", "bad"))
    accepted = (f"block {one.block[:SHORT]}, {one.kind}: {one.accepted}" for one in result.accepted)
    return [
        _verdict(result),
        *warning_rows(result.warnings, width),
        *section("Problems", problems and [*problems, *prose(_MEND, width, "muted")], width),
        *section("Accepted gaps", bullets(accepted, width), width),
        BLANK,
        *prose("The chain shows tampering; it does not prevent it.", width, "muted"),
    ]
