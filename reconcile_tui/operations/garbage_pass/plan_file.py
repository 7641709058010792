"""The file that `resolve --plan` reads: a list of requests, as JSON or YAML."""

import json
import re
from typing import Any, NoReturn

from reconcile_tui.documents.text import line_at, shorten
from reconcile_tui.documents.yaml.nodes import Node, field_name, parse
from reconcile_tui.errors import ReconcileError
from reconcile_tui.model import SIDES
from reconcile_tui.operations.garbage_pass.resolve import REQUEST_KEYS, Request

_KEYS = {field_name(key): key for key in REQUEST_KEYS}
_PAIR = re.compile(r"\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<other>\\.)", re.IGNORECASE)
_CONTROL = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SHAPE = 'Write {"decisions": [{"id": "3fa9c2d1", "lost": "memo"}]}; `reconcile schema plan` has the rest.'


def read_plan(path: str, text: str) -> list[Request]:
    text = _as_yaml(text)

    def refuse(problem: str, node: Node, fix: str = _SHAPE) -> NoReturn:
        raise ReconcileError(problem, fix, path=path, line=line_at(text, node.start))

    root = parse(path, text)
    entries = root.fields().get("decisions", root)
    if entries.kind != "list":
        refuse("a plan is a list of decisions.", entries)
    requests = []
    for entry in entries.items:
        given: dict[str, Any] = {}
        for name, value in entry.fields().items():
            if name not in _KEYS:
                refuse(f"unknown key '{shorten(name)}'.", value, f"The keys are {', '.join(_KEYS.values())}.")
            if value.kind != "scalar":
                refuse(f"'{_KEYS[name]}' is not text.", value)
            if value.text or value.style:
                given[_KEYS[name]] = value.text
        if "id" not in given or "lost" not in given:
            refuse("a decision needs 'id' and 'lost'.", entry)
        given["lost"] = given["lost"].lower()
        if given["lost"] not in SIDES:
            refuse(f"'lost' cannot be '{shorten(given['lost'])}'.", entry, f"Use one of {', '.join(SIDES)}.")
        requests.append(Request(**given))
    return requests


def _as_yaml(text: str) -> str:
    """YAML reads JSON, but for tabs, some controls, and characters that are escaped in two halves."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
    text = _CONTROL.sub(lambda found: json.dumps(found.group())[1:-1], text)
    return _PAIR.sub(
        lambda found: found["other"] or json.loads(f'"{found.group()}"'), text.replace("\t", " ")
    )
