"""The rules of a YAML runbook, in each shape that people write them."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from reconcile_tui.documents.runbook.slugs import slug, with_unique_ids
from reconcile_tui.documents.secrets import mask
from reconcile_tui.documents.text import line_starts, shorten
from reconcile_tui.documents.yaml.nodes import Node, Slot, field_name, first_of, parse, text_of
from reconcile_tui.errors import ReconcileError
from reconcile_tui.model import Context, Rule

VERSION_KEYS = ("version", "runbookversion")
CHANGELOG_KEYS = ("changelog", "changes", "history")
RULES_KEYS = ("rules", "sections", "items")
ID_KEYS = ("id", "ruleid", "name", "key", "slug")
TITLE_KEYS = ("title", "section", "heading", "name", "id")
TEXT_KEYS = ("text", "rule", "statement", "instruction", "content", "body", "description", "summary", "title")
# What a file says about itself, where its sections stand at the top level.
ABOUT_KEYS = (
    *VERSION_KEYS,
    *CHANGELOG_KEYS,
    *("name", "title", "description", "owner", "owners", "author", "authors", "date", "updated"),
    *("lastupdated", "meta", "metadata", "$schema"),
)


class Written(NamedTuple):
    """How one rule stands in the file."""

    slot: Slot
    node: Node  # the item, or the pair's value
    wording: Node


@dataclass(frozen=True)
class YamlRunbook:
    path: str
    root: Node
    starts: list[int]
    rules: tuple[Rule, ...]
    written: tuple[Written, ...]  # one for each rule
    sections: dict[tuple[str, ...], Slot]  # where the rules under these headings stand

    @property
    def version(self) -> Node | None:
        return first_of(self.root.fields(), VERSION_KEYS)

    @property
    def changelog(self) -> Node | None:
        return first_of(self.root.fields(), CHANGELOG_KEYS)

    def line(self, node: Node) -> int:
        return bisect_right(self.starts, node.start)


@lru_cache(maxsize=4)
def read_yaml(path: str, text: str) -> YamlRunbook:
    root = parse(path, text)
    reader = _RuleReader(path, line_starts(text))
    reader.read_root(root)
    rules = with_unique_ids(reader.rules)
    return YamlRunbook(path, root, reader.starts, rules, tuple(reader.written), reader.sections)


def as_sentence(node: Node) -> str:
    """`- Careful: it restarts` is a map to YAML, and a sentence to its author. Empty if it is not one."""
    if node.kind == "map" and len(node.items) == 2 and node.items[1].text:
        key, value = node.items
        if " " in key.text or (key.text.istitle() and key.text.isalpha()):
            return "" if field_name(key.text) in (*TEXT_KEYS, *ID_KEYS) else f"{key.text}: {value.text}"
    return ""


class _RuleReader:
    def __init__(self, path: str, starts: list[int]) -> None:
        self.path = path
        self.starts = starts
        self.rules: list[Rule] = []
        self.written: list[Written] = []
        self.sections: dict[tuple[str, ...], Slot] = {}
        self.lines: dict[str, int] = {}

    def error(self, problem: str, fix: str, node: Node) -> ReconcileError:
        return ReconcileError(problem, fix, path=self.path, line=bisect_right(self.starts, node.start))

    def read_root(self, root: Node) -> None:
        if root.text:
            raise self.error("this is text, not a YAML runbook.", "List the rules under 'rules:'.", root)
        fields = root.fields()
        version = first_of(fields, VERSION_KEYS)
        if version and version.kind != "scalar":
            raise self.error("the version is not a single value.", "Write it as 'version: 1.0'.", version)
        if root.kind == "list":
            self.read_collection(root, ())
        elif first_of(fields, RULES_KEYS):
            self.read_section(root, ())
        else:
            for place, (key, value) in enumerate(root.pairs):
                if field_name(key.value) not in ABOUT_KEYS:
                    self.read_member(Slot(root, place), value, (), key)

    def read_section(self, section: Node, headings: tuple[str, ...]) -> None:
        for place, (key, value) in enumerate(section.pairs):
            name = field_name(key.value)
            if name in RULES_KEYS:
                if value.text:
                    fix = "Start each rule on its own line with '- '."
                    raise self.error(f"'{key.value}' holds one text, not a list of rules.", fix, key)
                if name != "sections":
                    self.sections.setdefault(headings, Slot(section, place))
                self.read_collection(value, headings)

    def read_collection(self, node: Node, headings: tuple[str, ...]) -> None:
        if node.kind == "list":
            for place, item in enumerate(node.items):
                self.read_member(Slot(node, place), item, headings, None)
        for place, (key, value) in enumerate(node.pairs):
            self.read_member(Slot(node, place), value, headings, None if key.value == "<<" else key)

    def read_member(self, slot: Slot, node: Node, headings: tuple[str, ...], key: Node | None) -> None:
        label = key.text if key else ""
        fields = node.fields()
        nested = first_of(fields, RULES_KEYS)
        names = TEXT_KEYS[:2] if nested else TEXT_KEYS
        wording = next((fields[name] for name in names if name in fields and fields[name].text), None)
        if node.kind == "scalar" and label and not node.text:  # a section whose rules are all gone
            self.sections.setdefault(_under(headings, label), slot)
        elif node.kind == "scalar":
            self.add(Written(slot, node, node), node.text, label, headings, key or node)
        elif not key and (sentence := as_sentence(node)):
            self.add(Written(slot, node, node), sentence, "", headings, node)
        elif wording:
            name = text_of(fields, ID_KEYS[:2]) or label or text_of(fields, ID_KEYS)
            under = _under(headings, text_of(fields, ("section",)))
            self.add(Written(slot, node, wording), wording.text, name, under, key or node)
            self.read_section(node, headings)
        elif nested:
            self.read_section(node, _under(headings, label or text_of(fields, TITLE_KEYS)))
        elif "id" in fields or "text" in fields:
            raise self.error("this rule has no text.", "Give it a line such as 'text: Do this.'", node)
        else:
            if label:
                self.sections.setdefault(_under(headings, label), slot)
            self.read_collection(node, _under(headings, label))

    def add(self, written: Written, text: str, name: str, headings: tuple[str, ...], first: Node) -> None:
        if not text:
            return
        text, name = mask(text), mask(name)
        line = bisect_right(self.starts, first.start)
        if name in self.lines:
            problem = f"duplicate rule id '{shorten(name)}', first used on line {self.lines[name]}."
            raise self.error(problem, "Give each rule its own id.", first)
        if name:
            self.lines[name] = line
        end_line = bisect_right(self.starts, written.node.end - 1)
        context = Context(headings)
        self.rules.append(
            Rule(name or slug(text), self.path, line, end_line, text, context, named=bool(name))
        )
        self.written.append(written)


def _under(headings: tuple[str, ...], title: str) -> tuple[str, ...]:
    return (*headings, mask(title)) if title else headings
