"""Read a block's meta without trusting its shape: anyone can commit a block with a valid hash."""

from collections.abc import Mapping
from typing import Any

Fields = Mapping[str, Any]


def text_of(fields: Fields, name: str) -> str | None:
    value = fields.get(name)
    return value if isinstance(value, str) else None


def part_of(fields: Fields, name: str) -> Fields:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def parts_of(fields: Fields, name: str) -> list[Fields]:
    value = fields.get(name)
    return [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []


def units(meta: Fields) -> list[Fields]:
    """A block's decisions and signals."""
    return [*parts_of(meta, "decisions"), *parts_of(meta, "signals")]


def paths_in(unit: Fields) -> set[str]:
    """The files that a decision, a signal or an edit speaks of."""
    places = (unit, part_of(unit, "line"), part_of(unit, "rule"), *parts_of(unit, "edits"))
    return {path for place in places if (path := text_of(place, "path"))}
