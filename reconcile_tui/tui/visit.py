"""What outlasts one reading of the files."""

from dataclasses import dataclass


@dataclass
class Visit:
    judge: str
    may_download: bool
    tab: str = "findings"
    wrote: bool = False  # a block was recorded
