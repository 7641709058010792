"""Runbook versions: dotted numbers, integers and dates, always as text."""

import re
from datetime import date

_DATE = re.compile(r"([vV]?)((?:19|20)\d\d)([-./]?)(0[1-9]|1[0-2])\3([0-3]\d)(?:\.(\d{1,9})|[T ].*)?")
_DOTTED = re.compile(r"(\D*\d+\.)(\d{1,18})((?:\.\d+)*)(?:[-+a-zA-Z ].*)?")
_LAST_NUMBER = re.compile(r"(.*?)(\d{1,18})(\D*)")


def next_version(version: str, today: date) -> str:
    """Raise the minor part, the integer or the date, keeping the way it is written."""
    if found := _DATE.fullmatch(version):
        prefix, year, separator, month, day, count = found.groups()
        if f"{year}{month}{day}" < f"{today:%Y%m%d}":
            return prefix + today.isoformat().replace("-", separator)
        return f"{prefix}{separator.join((year, month, day))}.{int(count or 1) + 1}"
    if found := _DOTTED.fullmatch(version):
        return found[1] + _raised(found[2]) + ".0" * found[3].count(".")
    if found := _LAST_NUMBER.fullmatch(version):
        return found[1] + _raised(found[2]) + found[3]
    return f"{version}.2"


def _raised(number: str) -> str:
    return str(int(number) + 1).zfill(len(number))


def numbers_in(version: str) -> tuple[int, ...]:
    """Good enough to tell which end of a changelog is the newer; the changelog itself orders versions."""
    return tuple(int(number) for number in re.findall(r"\d{1,18}", version))
