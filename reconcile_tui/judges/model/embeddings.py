"""How near texts are in meaning."""

from collections.abc import Sequence

from reconcile_tui.judges.model.passages import plain
from reconcile_tui.judges.model.store import EMBEDDING_MODEL, Progress, find_model, require_extra


def similarities(
    query: str, texts: Sequence[str], may_download: bool = False, progress: Progress | None = None
) -> list[float]:
    """The cosine between `query` and each text: near 0 if unrelated, 1 if the same.

    Raises JudgeUnavailableError without the extra or the model.
    """
    require_extra()
    from reconcile_tui.judges.model.reader import Reader

    reader = Reader(find_model("embedding", EMBEDDING_MODEL, may_download=may_download, progress=progress))
    vectors = reader.read([plain(text) for text in (query, *texts)], "Reading for meaning")
    return [round(float(cosine), 3) for cosine in (vectors[1:] @ vectors[0]).clip(-1, 1)]
