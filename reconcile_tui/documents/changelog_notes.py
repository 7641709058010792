"""A changelog entry as one sentence, for changelogs that are lists of notes.

Changed rule `deploy-branch` (was "Deploy from main."): Main takes unreviewed merges. (cl-3fa9c2)
"""

import json
import re

from reconcile_tui.documents.changelog import Entry
from reconcile_tui.model import Change, ChangeKind

_KINDS: dict[ChangeKind, str] = {
    "added": "add|added|new|restored?",
    "changed": "changed?|amend|amended|updated?|modify|modified|edit|edited",
    "removed": "removed?|deleted?|drop|dropped|retired?",
}
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_HEAD = re.compile(
    rf"(?P<verb>{'|'.join(_KINDS.values())}):? "
    r"(?:rule `(?P<spelled>[^`]+)`|(?:rule #?|#)(?P<marked>[\w.-]*\w)(?=$|[:.,]| [(—–-])"
    r"|`?(?P<bare>[a-z\d]+(?:[-_][a-z\d]+)+)`?(?=$|[:,]|\.(?: |$)| [(—–-]))"
    rf"(?: \(was:? (?P<was>{_QUOTED})\))?[\s:.,—–-]*",
    re.IGNORECASE,
)
_ID_FIRST = re.compile(r"[\[(`*]*(cl-[\w.-]*\w)[\])`*]*[\s:,—–-]*", re.IGNORECASE)
_ID_LAST = re.compile(r"[(\[](cl-[\w.-]+)(?:, absorbs ([^()\[\]]+))?[)\]]$", re.IGNORECASE)
_WAS_LAST = re.compile(r"[(\s]*\bwas: (.+?)\)?$", re.IGNORECASE)
# What Markdown would not hand back: a comment, a cell border, and spaces other than a single one.
_FRAGILE = re.compile(r"<(?=!--)|[|]|[^\S ]|(?<= ) ")
_DAY = r"\d{4}-\d\d-\d\d"
_LABEL = re.compile(
    rf"[\[*_`]*(?:(?:version|release) )?(?P<version>{_DAY}(?:\.\d+)?|v?\d+(?:\.\d+)*(?:-[a-z][\w.]*)?|unreleased)"
    r"(?:\]\([^()]*\))?[\]*_`]*"
    rf"(?:[\s,(:|—–-]+(?P<date>{_DAY})\)?[*_]*)?(?P<gap>$|\s*[:|—–][*_]*\s*|\s+-\s+|\s+)",
    re.IGNORECASE,
)


def kind_of(word: str) -> ChangeKind | None:
    return next((kind for kind, words in _KINDS.items() if re.fullmatch(words, word, re.IGNORECASE)), None)


def read_label(text: str, entry: Entry) -> tuple[Entry, str] | None:
    """Take a version and a date off the front of `text`, as in `1.4 (2026-03-06): the rest`."""
    found = _LABEL.match(text)
    if not found or (found["version"].isdigit() and found["gap"].isspace() and not found["date"]):
        return None
    version = "" if found["version"].casefold() == "unreleased" else found["version"]
    day = re.match(_DAY, found["date"] or version)
    return entry._replace(version=version, date=day.group() if day else entry.date), text[found.end() :]


def read_note(text: str, entry: Entry) -> Entry:
    """Fill in `entry` with what the sentence says."""
    if found := _ID_LAST.search(text, max(0, len(text) - 4000)):
        entry = entry._replace(id=found[1], absorbs=tuple((found[2] or "").split()))
        text = text[: found.start()].rstrip()
    elif found := _ID_FIRST.match(text):
        entry, text = entry._replace(id=found[1]), text[found.end() :]
    head = _HEAD.match(text)
    if not head:
        return entry._replace(note=text)
    name = head["spelled"] or head["marked"] or head["bare"]
    note, was = text[head.end() :], _unquoted(head["was"] or "")
    if not was and not head["spelled"] and (found := _WAS_LAST.search(note[:4000])):
        note, was = note[: found.start()], _unquoted(found[1])
    return entry._replace(kind=kind_of(head["verb"]), rules=(name,), was=was, note=note)


def _unquoted(text: str) -> str:
    try:
        return str(json.loads(text)) if text.startswith('"') else text
    except ValueError:
        return text.strip('"')


def write_note(change: Change) -> str:
    head = f"{change.kind.capitalize()} rule `{change.rule}`" if change.rule and change.kind != "note" else ""
    if head and change.was:
        quoted = json.dumps(change.was.text, ensure_ascii=False)
        head += f" (was {_FRAGILE.sub(_escaped, quoted)})"
    note = " ".join(change.note.replace("<!--", "<! --").split())
    absorbs = f", absorbs {' '.join(change.absorbs)}" if change.absorbs else ""
    return f"{': '.join(filter(None, (head, note)))} ({change.id}{absorbs})".strip()


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found.group()):04x}"
