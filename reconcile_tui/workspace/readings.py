"""What a file's own text says, with secrets masked. A file is parsed again only when it has changed."""

from functools import partial
from typing import NamedTuple

from reconcile_tui.documents.markdown import refuse_conflict_markers
from reconcile_tui.documents.memo import identify, masked_context, read_items, wording_key
from reconcile_tui.documents.runbook_reading import read_runbook
from reconcile_tui.documents.secrets import find_secrets, mask
from reconcile_tui.model import Context, Runbook, Shape, Source, Stamp
from reconcile_tui.workspace.cache import derived
from reconcile_tui.workspace.origins import Traces, traces_of
from reconcile_tui.workspace.rows import Row, as_row, context_from, runbook_from, stamp_from


class Note(NamedTuple):
    """A memo line that is yet to be dated."""

    context: Context
    stamps: tuple[Stamp | None, ...]  # None for one that is malformed
    id: str
    twins: int
    line: int
    end_line: int
    text: str
    shape: Shape
    key: str
    secret: str | None
    traces: Traces


def declared_runbook(source: Source, text: str) -> Runbook:
    """Without what git knows of it."""
    return runbook_from(
        derived("runbooks", _key(source), text, lambda: as_row(read_runbook(source.path, text)))
    )


def notes_in(memo: Source, text: str) -> list[Note]:
    context_rows, rows = derived("memos", _key(memo), text, partial(_read_memo, memo.path, text))
    contexts = list(map(context_from, context_rows))
    return [
        Note(contexts[place], tuple([stamp and stamp_from(stamp) for stamp in stamps]), *rest)
        for place, stamps, *rest in rows
    ]


def _key(source: Source) -> str:
    return f"{source.file}\0{source.path}"


def _read_memo(path: str, text: str) -> tuple[list[Row], list[Row]]:
    refuse_conflict_markers(path, text)
    items = read_items(path, text)
    contexts: dict[Context, int] = {}
    rows = []
    for item, identity in zip(items, identify(path, items), strict=True):
        secrets = find_secrets(" ".join((item.text, *item.comments)))
        rows.append(
            [
                contexts.setdefault(item.context, len(contexts)),
                [as_row(written.stamp) for written in item.stamps],
                *identity,
                item.line,
                item.end_line,
                mask(item.text) if secrets else item.text,
                item.shape,
                wording_key(item.text),
                secrets[0].kind if secrets else None,
                traces_of(text[item.body_start : item.body_end]),
            ]
        )
    return [as_row(masked_context(context)) for context in contexts], rows
