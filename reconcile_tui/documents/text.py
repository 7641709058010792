"""Bytes to text and back without loss, and the normal forms that ids rest on."""

import codecs
import hashlib
import re
import unicodedata
from dataclasses import dataclass
from datetime import date

from reconcile_tui.errors import ReconcileError

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_MARKS = {
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-8": codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
# Windows-1252 leaves five bytes undefined; passing them through lets any file round-trip.
_WINDOWS = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_TO_WINDOWS = {ord(character): byte for byte, character in enumerate(_WINDOWS)}
NEWLINE = re.compile(r"\r\n|\n|\r")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Document:
    """A file's text with its line endings as they came, and how to write it back."""

    path: str
    text: str
    encoding: str = "utf-8"
    bom: bool = False

    def encode(self) -> bytes:
        try:
            if self.encoding == "cp1252":
                return codecs.charmap_encode(self.text, "strict", _TO_WINDOWS)[0]
            return (_MARKS[self.encoding] if self.bom else b"") + self.text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise ReconcileError(
                f"{self.text[error.start]!r} cannot be written in this file's encoding ({self.encoding}).",
                "Use another character, or save the file as UTF-8.",
                path=self.path,
                line=line_at(self.text, error.start),
            ) from None


def decode(path: str, data: bytes) -> Document:
    document = _decode(path, data)
    if document is None or "\0" in document.text:
        raise ReconcileError("this is a binary file, and only text is read.", "Name a text file.", path=path)
    return document


def _decode(path: str, data: bytes) -> Document | None:
    marked = next((name for name, mark in _MARKS.items() if data.startswith(mark)), None)
    encoding = marked or _unmarked_utf16(data) or "utf-8"
    try:
        text = data[len(_MARKS[marked]) if marked else 0 :].decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8":
            return None
        return Document(path, codecs.charmap_decode(data, "strict", _WINDOWS)[0], "cp1252")
    return Document(path, text, encoding, bom=bool(marked))


def _unmarked_utf16(data: bytes) -> str | None:
    even, odd = data[0:2000:2], data[1:2000:2]
    for name, low, high in (("utf-16-le", even, odd), ("utf-16-be", odd, even)):
        if high.count(0) > len(high) / 2 and low.count(0) <= len(low) / 20:
            return name
    return None


def newline_of(text: str) -> str:
    found = NEWLINE.search(text)
    return found.group() if found else "\n"


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_starts(text: str) -> list[int]:
    """The offset of each line, then the end of the text. Unlike `splitlines`, only CR and LF end a line."""
    starts = [0, *(found.end() for found in NEWLINE.finditer(text))]
    return starts if starts[-1] == len(text) else [*starts, len(text)]


def line_at(text: str, offset: int) -> int:
    return with_lf(text[:offset]).count("\n") + 1


def normalise(text: str) -> str:
    """The form in which wordings are compared and hashed. Stored ids depend on it."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def digest(*parts: str, length: int = 8) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:length]


def content_version(text: str) -> str:
    """The version of a runbook that declares none."""
    return "@" + digest(with_lf(text))


def visible(text: str) -> str:
    """Text that is safe on a terminal: control characters, newline and tab aside, are spelled out."""
    return _CONTROL.sub(lambda found: ascii(found.group())[1:-1], text)


def shorten(text: str, width: int = 60) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= width else flat[: width - 1].rstrip() + "…"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count:,} {noun}s"


def day_of(time: str) -> date | None:
    """None if it does not start with one: git and blocks hold any time that they are given."""
    try:
        return date.fromisoformat(time[:10])
    except ValueError:
        return None
