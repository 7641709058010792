"""Amend, remove and add the rules of a YAML runbook."""

from itertools import count

from reconcile_tui.documents.runbook.placement import section_for
from reconcile_tui.documents.runbook.slugs import slug
from reconcile_tui.documents.runbook.yaml.rules import (
    ABOUT_KEYS,
    ID_KEYS,
    RULES_KEYS,
    TEXT_KEYS,
    TITLE_KEYS,
    Written,
    YamlRunbook,
)
from reconcile_tui.documents.splice import Splice
from reconcile_tui.documents.yaml import layout
from reconcile_tui.documents.yaml.layout import Member, Value, key_at, path_to, size, value_at, whole_item
from reconcile_tui.documents.yaml.nodes import Node, Slot, field_name, first_of, slot_of
from reconcile_tui.documents.yaml.scalars import replace_scalar
from reconcile_tui.model import Rule

_RESERVED = frozenset((*ABOUT_KEYS, *ID_KEYS, *RULES_KEYS, *TEXT_KEYS, *TITLE_KEYS))


def amend(runbook: YamlRunbook, text: str, place: int, wording: str) -> list[Splice]:
    slot, node, old = runbook.written[place]
    if old is not node and not slot_of(node, old):  # merged in from a map that other rules may share
        return layout.insert(text, _last(node), [Member(_key_for(node, old), wording)])
    return [replace_scalar(text, old, wording, flow=slot.holder.flow or (old is not node and node.flow))]


def remove(runbook: YamlRunbook, text: str, place: int) -> list[Splice]:
    return layout.remove(text, whole_item(runbook.root, runbook.written[place].slot))


def add(runbook: YamlRunbook, text: str, wording: str, was: Rule | None) -> list[Splice]:
    # Rules under a rule are its details, and no place for another.
    parents = [written.node for written in runbook.written if first_of(written.node.fields(), RULES_KEYS)]
    models = {
        rule.context.headings: (rule, written)
        for rule, written in zip(runbook.rules, runbook.written, strict=True)
        if not any(parent.start < written.node.start < parent.end for parent in parents)
    }
    empty = {under: slot for under, slot in runbook.sections.items() if not value_at(slot).items}
    headings = section_for(was, [*models, *empty], ())
    name = was.id if was and was.named else _free_id(runbook, wording)
    if not models:
        section = {"section": headings[-1]} if headings and headings not in empty else {}
        return _first_rule(runbook, text, empty.get(headings), {"id": name, **section, "text": wording})
    rule, model = models.get(headings) or models[min(models, key=len)]
    flat = headings not in empty and bool(_section_key(model) or not rule.context.headings)
    member = _like(model, name if rule.named or (was and was.named) else "", wording, headings * flat)
    slot = whole_item(runbook.root, model.slot)
    if slot != model.slot and member.key:
        member = Member(None, {member.key: member.value})
    if flat or headings in models:
        beside = slot if headings in models or slot.holder is runbook.root else _last(slot.holder)
        return layout.insert(text, beside, [member])
    members: Value = {member.key: member.value} if member.key else [member.value]
    if headings in empty:
        return layout.fill(text, empty[headings], members)
    return _new_section(runbook, text, rule, model, headings[-1], members)


def _last(holder: Node) -> Slot:
    return Slot(holder, size(holder) - 1)


def _free_id(runbook: YamlRunbook, wording: str) -> str:
    taken = {rule.id for rule in runbook.rules} | {title for under in runbook.sections for title in under}
    names = (slug(wording) + (f"-{number}" if number > 1 else "") for number in count(1))
    return next(name for name in names if name not in taken and field_name(name) not in _RESERVED)


def _key_for(node: Node, value: Node | None) -> str:
    """As the file spells it."""
    slot = slot_of(node, value) if value else None
    key = key_at(slot) if slot else None
    return key.value if key else next((name for name, found in node.fields().items() if found is value), "")


def _section_key(model: Written) -> str:
    return _key_for(model.node, model.node.fields().get("section"))


def _like(model: Written, name: str, wording: str, headings: tuple[str, ...] = ()) -> Member:
    """A member for the collection that holds `model`."""
    slot, node, old = model
    key = name if slot.holder.kind == "map" else None
    if old is node:
        return Member(key, {"id": name, "text": wording} if name and not key else wording)
    fields: dict[str, Value] = {}
    id_key = _key_for(node, first_of(node.fields(), ID_KEYS[:2] if key else ID_KEYS))
    if name and (id_key or not key):
        fields[id_key or "id"] = name
    if headings:
        fields[_section_key(model) or "section"] = headings[-1]
    fields[_key_for(node, old)] = wording
    return Member(key, fields)


def _first_rule(runbook: YamlRunbook, text: str, empty: Slot | None, fields: Value) -> list[Splice]:
    root = runbook.root
    if empty := empty or next(iter(runbook.sections.values()), None):
        return layout.fill(text, empty, [fields])
    if root.kind == "map" and root.items:
        log = slot_of(root, runbook.changelog) if runbook.changelog else None
        return layout.insert(text, log or _last(root), [Member("rules", [fields])], before=bool(log))
    return [Splice(root.start, root.end, ""), *layout.start_document(text, {"rules": [fields]})]


def _new_section(
    runbook: YamlRunbook, text: str, rule: Rule, model: Written, title: str, members: Value
) -> list[Splice]:
    """After the last of the outermost sections, and written like the one that holds `model`."""
    for slot in path_to(runbook.root, model.node):
        key, section = key_at(slot), value_at(slot)
        fields = section.fields()
        named_by = next((node for name in TITLE_KEYS if (node := fields.get(name)) and node.text), None)
        body = {_key_for(section, first_of(fields, RULES_KEYS)): members}
        if key and key.text == rule.context.headings[0]:
            member = Member(title, members if "" in body else body)
            if (item := whole_item(runbook.root, slot)) != slot:
                slot, member = item, Member(None, {title: member.value})
        elif named_by and named_by.text == rule.context.headings[0]:
            member = Member(None, {_key_for(section, named_by): title, **body})
        else:
            continue
        holder = slot.holder
        last = max(place for place in range(size(holder)) if not _is_about(runbook, Slot(holder, place)))
        return layout.insert(text, Slot(holder, last), [member])
    return []


def _is_about(runbook: YamlRunbook, slot: Slot) -> bool:
    key = key_at(slot)
    return slot.holder is runbook.root and key is not None and field_name(key.value) in ABOUT_KEYS
