"""Write down the stamp that git infers for each line, so that it outlives the history."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reconcile_tui.documents.markdown.items import Item
from reconcile_tui.documents.memo.edits import Edit, edit_items
from reconcile_tui.documents.memo.reading import items_by_id
from reconcile_tui.errors import UnsafeEditError
from reconcile_tui.model import Line
from reconcile_tui.workspace.reading.load import load
from reconcile_tui.workspace.workspace import Workspace
from reconcile_tui.workspace.writing.draft import Draft
from reconcile_tui.workspace.writing.transaction import locked, transact


@dataclass(frozen=True)
class Stamped:
    draft: Draft
    lines: Sequence[Line]
    undated: int  # left as they were, because git cannot date them
    warnings: Sequence[str]


def stamp(workspace: Workspace) -> Stamped:
    """No block and no commit: nobody decided anything."""
    with locked(workspace):
        planned = plan_stamps(workspace)
        transact(workspace, planned.draft.changes(), [])
    return planned


def plan_stamps(workspace: Workspace) -> Stamped:
    contents = load(workspace)
    draft, warnings = Draft(workspace, contents.documents), list(contents.warnings)
    datable: defaultdict[str, list[Line]] = defaultdict(list)
    undated = 0
    for line in contents.lines:
        source = contents.source(line)
        if line.stamped or line.loose or source.report_only or (source.log and not workspace.config.logs):
            continue
        if line.stamp and not line.estimated:
            datable[line.path].append(line)
        else:
            undated += 1
    stamped = [line for path, lines in datable.items() for line in _stamp_file(draft, path, lines, warnings)]
    return Stamped(draft, stamped, undated, warnings)


def _is_indented_code(text: str, item: Item) -> bool:
    """We read it as a note, but a stamp in it would become part of the command."""
    return (
        item.shape == "paragraph" and not item.context.parents and text.startswith(("    ", "\t"), item.start)
    )


def _stamp_file(draft: Draft, path: str, lines: list[Line], warnings: list[str]) -> list[Line]:
    text = draft.text(path)
    items = items_by_id(path, text)
    lines = [line for line in lines if not _is_indented_code(text, items[line.id])]
    while True:
        try:
            steps = edit_items(
                path, text, [Edit(items[one.id], stamps=(one.stamp,)) for one in lines if one.stamp]
            )
        except UnsafeEditError as error:
            warnings.append(f"{path}:{error.line}: not stamped, as a stamp would change how it is read.")
            lines = [line for line in lines if line.line != error.line]
        else:
            draft.splice(path, [splice for _, splices in steps for splice in splices])
            return lines
