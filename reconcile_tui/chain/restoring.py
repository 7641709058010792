"""Work out the splices that take a block's decisions back in one file, however it has moved since."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from reconcile_tui.chain.fields import Fields, part_of, parts_of, text_of
from reconcile_tui.documents.memo.appending import NEUTRAL_HEADING, colours
from reconcile_tui.documents.memo.edits import Edit, edit_items
from reconcile_tui.documents.memo.reading import read_items
from reconcile_tui.documents.runbook.edits import add_rule, amend_rule, remove_rule
from reconcile_tui.documents.runbook.reading import read_runbook
from reconcile_tui.documents.secrets import mask
from reconcile_tui.documents.splice import Splice, inverse, spliced
from reconcile_tui.documents.text import newline_of, normalise, shorten, with_lf
from reconcile_tui.errors import ReconcileError, UnsafeEditError
from reconcile_tui.model import Context, Patch, Rule


@dataclass(frozen=True, slots=True)
class Deed:
    """What one decision or signal did to one file."""

    unit: int  # its place in the block
    edits: tuple[tuple[int, Patch], ...]  # each with its place among all of the block's edits
    part: Fields  # the line or the rule, before and after; empty for edits that no decision owns
    is_rule: bool = False
    had_twin: bool = False

    @property
    def before(self) -> str | None:
        return text_of(self.part, "before")

    @property
    def after(self) -> str | None:
        return text_of(self.part, "after")


Step = tuple[int, list[Splice]]  # a unit, and splices on the text as the steps before leave it


def deeds(unit: int, fields: Fields) -> Iterator[tuple[str, Deed]]:
    """By path."""
    edits: dict[str, list[tuple[int, Patch]]] = {}
    for edit in parts_of(fields, "edits"):
        texts = [text_of(edit, name) for name in ("path", "before", "after", "above", "below")]
        if None in texts or not all(type(edit.get(name)) is int for name in ("seq", "offset")):
            raise ReconcileError("this block holds an edit that cannot be read.", "Undo it by hand.")
        path, before, after, above, below = map(str, texts)
        patch = Patch(path, max(edit["offset"], 0), before, after, above, below)
        edits.setdefault(patch.path, []).append((edit["seq"], patch))
    for side in ("rule", "line"):
        part = part_of(fields, side)
        path = text_of(part, "path") or ""
        changed = side == "line" or part.get("before") != part.get("after")
        # These kinds record what someone else wrote or removed. Otherwise no edits means no change.
        witnessed = fields.get("kind") in ("signal", "unrecorded") and part.get("before") != part.get("after")
        if path and changed and (path in edits or witnessed):
            twin = fields.get("kind") == "duplicate" or bool(part.get("survivors"))
            yield path, Deed(unit, tuple(edits.pop(path, ())), part, side == "rule", twin)
    yield from ((path, Deed(unit, tuple(rest), {})) for path, rest in edits.items())


def restore(path: str, text: str, done: Sequence[Deed], note: Callable[[str], None]) -> list[Step]:
    """Byte for byte if every edit is still between its neighbours, and else deed by deed."""
    now = {is_rule: _wordings(path, text, is_rule) for is_rule in {deed.is_rule for deed in done}}
    left = []
    for deed in done:
        if _is_back(path, text, deed, now[deed.is_rule]):
            said = deed.before or deed.after or "".join(edit.before for _, edit in deed.edits)
            note(f'{path}: "{shorten(said)}" is already as it was.')
        else:
            left.append(deed)
    with suppress(ReconcileError):
        if all(deed.edits for deed in left):
            steps, result = _taken_back(text, left, strict=True)
            rules = [deed for deed in left if deed.is_rule]
            if not rules or _is_sound(path, text, result, rules):
                return steps
    steps = []
    for deed in sorted(left, key=lambda deed: max((seq for seq, _ in deed.edits), default=-1), reverse=True):
        for step in _one_deed(path, text, deed, note):
            steps.append(step)
            text = spliced(text, step[1])
    return steps


def _one_deed(path: str, text: str, deed: Deed, note: Callable[[str], None]) -> list[Step]:
    with suppress(ReconcileError):
        steps, result = _taken_back(text, [deed], strict=False)
        if steps and _is_sound(path, text, result, [deed]):
            return steps
    if deed.is_rule:
        return [(deed.unit, _rule_by_wording(path, text, deed))]
    return [(deed.unit, _line_by_wording(path, text, deed, note))]


def _taken_back(text: str, done: Sequence[Deed], *, strict: bool) -> tuple[list[Step], str]:
    steps = []
    edits = [(seq, deed.unit, patch) for deed in done for seq, patch in deed.edits]
    for _, unit, patch in sorted(edits, key=lambda edit: edit[0], reverse=True):
        patch = _with_newlines_of(text, patch)
        back = inverse(text, patch)
        whole = patch.above + patch.after + patch.below
        if back is None or (strict and not text.startswith(whole, max(back.start - len(patch.above), 0))):
            raise UnsafeEditError("its place is gone.")
        steps.append((unit, [back]))
        text = spliced(text, steps[-1][1])
    return steps, text


def _with_newlines_of(text: str, patch: Patch) -> Patch:
    """A clone on another system has other line endings."""
    anchored = patch.above + patch.after + patch.below
    if anchored in text or "\n" not in text or newline_of(text) == newline_of(anchored + patch.before):
        return patch
    parts = (patch.before, patch.after, patch.above, patch.below)
    before, after, above, below = (with_lf(part).replace("\n", newline_of(text)) for part in parts)
    return Patch(patch.path, patch.offset, before, after, above, below)


def _wordings(path: str, text: str, is_rule: bool) -> Counter[str]:
    parts = read_runbook(path, text).rules if is_rule else read_items(path, text)
    return Counter(normalise(mask(part.text)) for part in parts)


def _is_back(path: str, text: str, deed: Deed, now: Counter[str]) -> bool:
    if not deed.part:
        return all(not edit.after and edit.before.strip() in text for _, edit in deed.edits)
    before, after = normalise(deed.before or ""), normalise(deed.after or "")
    if before == after or deed.had_twin or (after and now[after]):
        return False
    if not before:
        return True
    removed = "".join(patch.before for _, patch in deed.edits if not (deed.is_rule or after))
    family = _wordings(path, textwrap.dedent(removed), False) if removed.strip().count("\n") else ()
    return all(now[wording] for wording in (before, *family))


def _is_sound(path: str, old: str, new: str, done: Sequence[Deed]) -> bool:
    """The old wordings are back, and no other line or rule was harmed."""
    was, now = (_wordings(path, text, done[0].is_rule) for text in (old, new))
    was.subtract(normalise(deed.after) for deed in done if deed.after)
    was.update(normalise(deed.before) for deed in done if deed.before)
    return was == now if done[0].is_rule else was <= now


def _rule_by_wording(path: str, text: str, deed: Deed) -> list[Splice]:
    name, rules = text_of(deed.part, "id") or "", read_runbook(path, text).rules
    if deed.after is None:
        was = Rule(name, path, 0, 0, deed.before or "", Context(), named=any(rule.named for rule in rules))
        return add_rule(path, text, was.text, was)
    found = [rule for rule in rules if normalise(rule.text) == normalise(deed.after)]
    if not found:
        problem = f"the rule '{shorten(name)}' has changed again since this block."
        raise UnsafeEditError(problem, "Revert the later block first, or edit the rule by hand.", path=path)
    rule = next((rule for rule in found if rule.id == name), found[0])
    return amend_rule(path, text, rule, deed.before) if deed.before else remove_rule(path, text, rule)


def _line_by_wording(path: str, text: str, deed: Deed, note: Callable[[str], None]) -> list[Splice]:
    if deed.part and deed.before == deed.after:
        note(f'{path}: the stamp of "{shorten(deed.before or "")}" has moved since, and stays.')
        return []
    wanted = normalise(deed.after or "")
    found = [item for item in read_items(path, text) if wanted and normalise(mask(item.text)) == wanted]
    if found:
        edit = Edit(found[-1], retire=deed.before is None, wording=deed.before)
        return edit_items(path, text, [edit])[0][1]
    removed = [patch.before for _, patch in sorted(deed.edits, key=lambda edit: edit[1].offset)]
    old = f"- {deed.before}" if deed.after or not removed else "".join(removed)
    if not old.strip():
        return []
    note(f'{path}: the place of "{shorten(deed.before or old)}" is gone, so it is at the end of the file.')
    return _appended(path, text, textwrap.dedent(with_lf(old)).strip("\n") + "\n", deed.before)


def _appended(path: str, text: str, old: str, wording: str | None) -> list[Splice]:
    """Straight after the last line if it reads right there, else after a blank one or a plain heading."""
    newline = newline_of(text)
    start = newline if text and not text.endswith(("\n", "\r")) else ""
    wanted = _wordings(path, text, False) + Counter([normalise(wording or "")])
    gaps = ("", "\n", f"\n## {NEUTRAL_HEADING}\n\n", f"\n# {NEUTRAL_HEADING}\n\n")
    ways = [Splice(len(text), len(text), start + (gap + old).replace("\n", newline)) for gap in gaps]
    for way in ways:
        result = spliced(text, [way])
        added = [item.context for item in read_items(path, result) if item.start >= len(text)][:1]
        tinted = any(colours(title) for context in added for title in (*context.headings, context.lead_in))
        if not text or (wanted <= _wordings(path, result, False) and not tinted):
            return [way]
    return [ways[1]]
