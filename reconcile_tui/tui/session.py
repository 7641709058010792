"""One reading of a workspace, with all that the app shows of it."""

from dataclasses import dataclass
from functools import cached_property

from reconcile_tui.judges.base import Ruling
from reconcile_tui.judges.choose import Progress
from reconcile_tui.model import Block, Decision
from reconcile_tui.operations.blocks import read_blocks
from reconcile_tui.operations.check import Check
from reconcile_tui.operations.saved_pass import SavedPass
from reconcile_tui.tui.review import Review
from reconcile_tui.workspace.load import load
from reconcile_tui.workspace.workspace import Workspace


@dataclass
class Visit:
    """What outlasts a reading."""

    judge: str
    may_download: bool
    tab: str = "findings"
    wrote: bool = False  # a block was recorded


@dataclass
class Session:
    workspace: Workspace
    check: Check
    rulings: list[Ruling]  # of the rules judge, which the others overrule line by line
    review: Review

    @cached_property
    def saved(self) -> SavedPass:
        return SavedPass(self.workspace)

    @cached_property
    def blocks(self) -> list[Block]:
        """Slow on a long chain: first ask for it in a worker."""
        return read_blocks(self.workspace, private=True)

    def decide(self, *decisions: Decision) -> None:
        self.saved.decide(*decisions)
        for decision in decisions:
            self.review.unfit.pop(decision.finding, None)
        self.review.take(self.saved.decisions)

    def undo(self) -> list[Decision]:
        undone = list(self.saved.undo())
        self.review.resume(self.saved.decisions)
        return undone

    def forget(self, *findings: str) -> None:
        self.saved.forget(set(findings))
        self.review.resume(self.saved.decisions)


def open_session(workspace: Workspace, progress: Progress) -> Session:
    progress("Reading the files and their history", 0, 0)
    check = Check(load(workspace))
    progress("Judging lines", 0, len(check.lines))
    rulings = list(check.rulings("rules", progress))
    progress("Sorting the findings", 0, 0)
    session = Session(workspace, check, rulings, Review(check.report("rules", rulings), {}))
    session.review.resume(session.saved.decisions)
    return session
