"""The changelog of a YAML runbook: a list of entries, or versions that each hold notes."""

import re

from reconcile_tui.documents.runbook.changelog import Entry, Release
from reconcile_tui.documents.runbook.changelog_notes import kind_of, read_label, read_note
from reconcile_tui.documents.runbook.yaml.rules import YamlRunbook
from reconcile_tui.documents.yaml.nodes import Node, field_name, first_of, text_of

NOTES_KEYS = ("notes", "changes", "entries", "items")
FIELD_KEYS = {
    "id": ("id",),
    "version": ("version",),
    "date": ("date",),
    "change": ("change", "kind", "type", "action"),
    "rule": ("rule", "rules", "ruleid"),
    "was": ("was", "before", "old"),
    "note": ("note", "reason", "why", "summary", "description", "message", "text"),
    "absorbs": ("absorbs",),
}
_NOW_KEYS = ("now", "after", "new")
_ENTRY_KEYS = (*NOTES_KEYS, *(key for keys in FIELD_KEYS.values() for key in keys))


def read_releases(runbook: YamlRunbook) -> list[Release]:
    log = runbook.changelog
    if log is None:
        return []
    if log.kind == "map" and not is_entry(log):
        releases = [_labelled(runbook, key, value) for key, value in log.pairs]
    else:
        releases = [_release(runbook, item) for item in (log.items if log.kind == "list" else [log])]
    return [release for release in releases if release]


def is_entry(node: Node) -> bool:
    return first_of(node.fields(), _ENTRY_KEYS) is not None


def _release(runbook: YamlRunbook, node: Node) -> Release:
    blank = Entry(runbook.line(node))
    if node.kind == "map" and not is_entry(node):
        return [entry for key, value in node.pairs for entry in _labelled(runbook, key, value)]
    if labelled := read_label(node.text, blank):
        return [read_note(labelled[1], labelled[0])]
    return _entries(runbook, node, blank)


def _labelled(runbook: YamlRunbook, key: Node, value: Node) -> Release:
    """A pair whose key is a version or an entry's id, or the two halves of a sentence."""
    blank = Entry(runbook.line(key))
    if labelled := read_label(key.text, blank):
        head = labelled[0]
    elif "version" in value.fields():
        head = blank._replace(id=key.text)
    elif value.text:
        return [read_note(f"{key.text}: {value.text}", blank)]
    else:
        head = blank._replace(version=key.text)
    return _entries(runbook, value, head) or [head]


def _entries(runbook: YamlRunbook, node: Node, outer: Entry) -> list[Entry]:
    """The entries in `node`, which take from `outer` what they do not say themselves."""
    if node.kind == "scalar":
        return [read_note(node.text, outer)] if node.text else []
    if node.kind == "list":
        found = [
            entry
            for item in node.items
            for entry in _entries(runbook, item, outer._replace(line=runbook.line(item), id=""))
        ]
        if found and not found[-1].id:
            found[-1] = found[-1]._replace(id=outer.id)
        return found
    if not is_entry(node):
        return _by_kind(runbook, node.pairs, outer)
    fields = node.fields()
    entry = _with_fields(fields, outer)
    notes = first_of(fields, NOTES_KEYS)
    if notes and entry.rules:
        return [entry._replace(note=entry.note or " ".join(note.text for note in notes.items or [notes]))]
    inner = _entries(runbook, notes, entry) if notes else []
    others = [(key, value) for key, value in node.pairs if _is_kind(key, entry)]
    inner += _by_kind(runbook, others, entry._replace(id=""))
    return inner or [entry if entry.rules else read_note(entry.note, entry)]


def _is_kind(key: Node, entry: Entry) -> bool:
    """`change` names a field, and so does `new` in an entry about one rule."""
    return bool(kind_of(key.text)) and field_name(key.text) != "change" and not entry.rules


def _by_kind(runbook: YamlRunbook, pairs: list[tuple[Node, Node]], outer: Entry) -> list[Entry]:
    """Pairs such as `removed: [old-rule]`; any other pair is a sentence with a colon in it."""
    found = []
    for key, value in pairs:
        for item in value.items if value.kind == "list" else [value]:
            place = outer._replace(line=runbook.line(item))
            if kind_of(key.text) and re.fullmatch(r"[\w.-]*\w", item.text):
                found.append(place._replace(kind=kind_of(key.text), rules=(item.text,)))
            elif item.text:
                found.append(read_note(f"{key.text}: {item.text}", place))
            elif is_entry(item):
                found += _entries(runbook, item, place._replace(kind=kind_of(key.text)))
    return found


def _with_fields(fields: dict[str, Node], outer: Entry) -> Entry:
    said = {name: text_of(fields, keys) for name, keys in FIELD_KEYS.items()}
    kind = kind_of(said["change"])
    return outer._replace(
        id=said["id"] or outer.id,
        version=said["version"] or outer.version,
        date=said["date"] or outer.date,
        kind=kind or outer.kind,
        rules=_names(first_of(fields, FIELD_KEYS["rule"])),
        was=said["was"],
        now=text_of(fields, _NOW_KEYS),
        note=said["note"] or ("" if kind else said["change"]),
        absorbs=_names(fields.get("absorbs")),
    )


def _names(node: Node | None) -> tuple[str, ...]:
    nodes = [] if node is None else node.items if node.kind == "list" else [node]
    return tuple(item.text.removeprefix("#") for item in nodes if item.text)
