"""The rules judge finds the leads, embeddings add to them, and an NLI model reads the promising ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reconcile_tui.judges.base import Ruling
from reconcile_tui.judges.model.store import (
    EMBEDDING_MODEL,
    INFERENCE_MODEL,
    Model,
    Progress,
    find_model,
    require_extra,
)
from reconcile_tui.judges.rules import fitted
from reconcile_tui.judges.rules.judge import Examiner, scored
from reconcile_tui.model import Line, Rule

EMBEDDING_FOLDER = "embedding"  # inside a folder that the user names
_BATCH_LINES = 24  # about two seconds; fewer would often leave a core idle


class ModelJudge:
    name = "model"

    def __init__(self, model: str | None, progress: Progress | None, may_download: bool) -> None:
        self._model = model or INFERENCE_MODEL
        self._progress = progress
        self._may_download = may_download

    def judge(self, lines: Sequence[Line], rules: Sequence[Rule]) -> Iterator[Ruling]:
        require_extra()
        from reconcile_tui.judges.model.leads import briefs
        from reconcile_tui.judges.model.reader import Reader
        from reconcile_tui.judges.model.shelf import Shelf
        from reconcile_tui.judges.model.verdicts import fitted_weights, follow_up, weigh

        inference, embedding = self._models()
        if not lines:
            return
        # Now, so that a missing model fails every run, and not only one with a line that needs it.
        inference.prepared()
        reader, shelf = Reader(inference), Shelf(rules, Reader(embedding) if embedding else None)
        weights = fitted_weights("by meaning" if embedding else "by words")
        warnings = () if embedding else (self._lacks_embedding(),)
        examiner = Examiner(rules)
        for start in range(0, len(lines), _BATCH_LINES):
            batch = tuple(lines[start : start + _BATCH_LINES])
            examined = [
                (evidence, scored(evidence.candidates, fitted.fitted_weights()))
                for evidence in map(examiner.examine, batch)
            ]
            briefed = briefs(examined, shelf)
            findings = (
                examiner.conclude(brief.evidence, weigh(brief, answered, weights, examiner.book))
                for brief, answered in zip(briefed, follow_up(briefed, weights, reader.read), strict=True)
            )
            found = tuple(replace(finding, judge=self.name) for finding in findings if finding)
            yield Ruling(batch, found, () if start else warnings)

    def _models(self) -> tuple[Model, Model | None]:
        """With a folder, nothing comes from the hub."""
        may_download, progress = self._may_download, self._progress
        inference = find_model("inference", self._model, may_download=may_download, progress=progress)
        name = EMBEDDING_MODEL
        if inference.folder:
            if not (inference.folder / EMBEDDING_FOLDER).is_dir():
                return inference, None
            name = str(inference.folder / EMBEDDING_FOLDER)
        return inference, find_model("embedding", name, may_download=may_download, progress=progress)

    def _lacks_embedding(self) -> str:
        return (
            f"{self._model} has no folder named {EMBEDDING_FOLDER}, so rules are found by their words alone. "
            f"Put {EMBEDDING_MODEL} there to catch more."
        )
