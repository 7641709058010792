"""A new version of a YAML runbook, with changelog entries written like the newest that it has."""

from collections.abc import Iterator, Sequence

from reconcile_tui.documents.runbook.changelog import Entry, newest_first
from reconcile_tui.documents.runbook.changelog_notes import read_label, relabel, write_note
from reconcile_tui.documents.runbook.yaml.changelog import FIELD_KEYS, NOTES_KEYS, is_entry, read_releases
from reconcile_tui.documents.runbook.yaml.rules import YamlRunbook, read_yaml
from reconcile_tui.documents.splice import Splice, spliced
from reconcile_tui.documents.yaml import layout
from reconcile_tui.documents.yaml.layout import Member, Value, key_at, size, value_at
from reconcile_tui.documents.yaml.nodes import Node, Slot, field_name, first_of, slot_of
from reconcile_tui.documents.yaml.scalars import Bare, replace_scalar
from reconcile_tui.model import Change


def set_version(runbook: YamlRunbook, text: str, version: str) -> list[Splice]:
    node = runbook.version
    return [replace_scalar(text, node, Bare(version), flow=runbook.root.flow)] if node else []


def ways_to_log(runbook: YamlRunbook, text: str, changes: Sequence[Change]) -> Iterator[list[Splice]]:
    """In the file's own style, then with every field spelled out, which can hold anything."""
    root, log = runbook.root, runbook.changelog
    slot = slot_of(root, log) if log else None
    quoted = bool(runbook.version and runbook.version.style)
    entries: list[Value] = [_fields(change, None, quoted=quoted) for change in changes]
    if not log or not slot:
        yield layout.insert(text, Slot(root, size(root) - 1), [Member("changelog", entries)])
    elif not log.items and not log.text:
        yield layout.fill(text, slot, entries)
    elif log.kind == "scalar" or is_entry(log):
        listed = spliced(text, layout.make_list(text, slot))
        for splices in ways_to_log(read_yaml(runbook.path, listed), listed, changes):
            yield [_between(text, spliced(listed, splices))]
    else:
        declared = runbook.version.text if runbook.version else None
        on_top = bool(newest_first(read_releases(runbook), declared))
        newest = Slot(log, 0 if on_top else size(log) - 1)
        own_style = _members(key_at(newest), value_at(newest), changes)
        spelled_out = [
            Member(change.id if log.pairs else None, entry)
            for change, entry in zip(changes, entries, strict=True)
        ]
        for members in (own_style, spelled_out):
            yield layout.insert(text, newest, members[::-1] if on_top else members, before=on_top)


def _between(old: str, new: str) -> Splice:
    start = next(
        (place for place, pair in enumerate(zip(old, new, strict=False)) if len(set(pair)) > 1), len(old)
    )
    tails = enumerate(zip(reversed(old[start:]), reversed(new[start:]), strict=False))
    kept = next((place for place, pair in tails if len(set(pair)) > 1), len(old) - start)
    return Splice(start, len(old) - kept, new[start : len(new) - kept])


def _members(key: Node | None, like: Node, changes: Sequence[Change]) -> list[Member]:
    """What the changelog gains, oldest first: one member for the version, or one for each change."""
    version, date = changes[0].version, changes[0].date
    if key and not read_label(key.text, Entry(0)) and "version" in like.fields():
        return [Member(change.id, _fields(change, like, without=("id",))) for change in changes]
    if key:
        label, known = relabel(key.text, version, date)
        return [Member(Bare(label.rstrip(": ") or version), _release(like, changes, known))]
    if like.kind == "map" and like.items and not is_entry(like):
        return [Member(None, {key or "": value}) for key, value in _members(*like.pairs[0], changes)]
    if _notes(like):
        return [Member(None, _release(like, changes, Entry(0)))]
    if like.kind == "map":
        return [Member(None, _fields(change, like)) for change in changes]
    label, known = relabel(like.text, version, date)
    return [Member(None, f"{label.rstrip()} {write_note(change, known)}".strip()) for change in changes]


def _notes(node: Node) -> Node | None:
    fields = node.fields()
    return None if first_of(fields, FIELD_KEYS["rule"]) else first_of(fields, NOTES_KEYS)


def _release(like: Node, changes: Sequence[Change], known: Entry) -> Value:
    if notes := _notes(like):
        fields: dict[str, Value] = {}
        if not known.version:
            fields[_spelling(like, FIELD_KEYS["version"])] = Bare(changes[0].version)
        if changes[0].date != known.date:
            fields[_spelling(like, FIELD_KEYS["date"])] = Bare(changes[0].date)
        known = known._replace(version=changes[0].version, date=changes[0].date)
        return fields | {_spelling(like, NOTES_KEYS): _release(notes, changes, known)}
    last = like.items[-1] if like.kind == "list" and like.items else like
    said = [name for name in ("version", "date") if getattr(known, name) == getattr(changes[0], name)]
    entries: list[Value] = [
        _fields(change, last, without=said) if is_entry(last) else write_note(change, known)
        for change in changes
    ]
    return entries[0] if len(entries) == 1 and like.kind != "list" else entries


def _spelling(like: Node | None, names: tuple[str, ...]) -> str:
    keys = {field_name(key.value): key.value for key, _ in like.pairs} if like else {}
    return next((keys[name] for name in names if name in keys), names[0])


def _fields(change: Change, like: Node | None, without: Sequence[str] = (), quoted: bool = False) -> Value:
    """With the keys that `like` uses, in its order where it has them all."""
    said: dict[str, Value] = {
        "id": change.id,
        "version": change.version if quoted else Bare(change.version),
        "date": Bare(change.date),
        "change": "" if change.kind == "note" else change.kind,
        "rule": change.rule or "",
        "was": change.was.text if change.was else "",
        "note": change.note,
        "absorbs": list(change.absorbs),
    }
    fields = {
        _spelling(like, FIELD_KEYS[name]): value
        for name, value in said.items()
        if value and name not in without
    }
    theirs = iter([key.value for key, _ in like.pairs if key.value in fields] if like else [])
    shared = {key.value for key, _ in like.pairs} if like else set()
    order = [next(theirs) if key in shared else key for key in fields]
    return {key: fields[key] for key in order}
