"""A thing that a rebuild would lose, and commands that are safe to paste."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from reconcile_tui.documents.text import visible
from reconcile_tui.workspace.workspace import Workspace

RiskKind = Literal[
    "secret-committed",
    "unrecorded",
    "unfinished-worker",
    "outside-git",
    "ignored",
    "uncommitted",
    "missing-tool",
    "secret-at-risk",
    "drift",
    "no-remote",
    "unpushed",
]  # in the order in which to fix them


@dataclass(frozen=True, slots=True)
class Risk:
    kind: RiskKind
    path: str
    reason: str
    fix: str  # a command line
    otherwise: str | None = None  # a second command, where there is a choice
    details: tuple[str, ...] = ()


class Command(str):
    """Text that is quoted already."""


class Shell:
    """Writes commands for a POSIX shell, or for PowerShell, that work from the current folder."""

    def __init__(self, workspace: Workspace, *, powershell: bool = os.name == "nt") -> None:
        self.workspace = workspace
        self.powershell = powershell

    def line(self, *words: str | Path) -> Command:
        return Command(
            " ".join(word if isinstance(word, Command) else self._quoted(str(word)) for word in words)
        )

    def all_of(self, *commands: Command) -> Command:
        return Command(" && ".join(commands))

    def reconcile(self, *words: str) -> Command:
        named = (
            f"--{role[:-1]}={path}"
            for role, paths in self.workspace.config.given_files.items()
            for path in paths
        )
        return self.line("reconcile", *self._in(self.workspace.root), *named, *words)

    def git(self, *words: str | Path, top: Path | None = None) -> Command:
        """A path comes last, after "--", and is relative to the top of the repository."""
        git, root = self.workspace.git, self.workspace.root
        is_pattern = "--" in words and re.search(r"^:|[*?\[\\]", str(words[-1]))
        literal = ["--literal-pathspecs"] if is_pattern else []
        return self.line("git", *self._in(top or (git.top if git else root)), *literal, *words)

    def asked(self, variable: str, what: str) -> Command:
        """A value that only the user knows. Pasted as it is, the command asks for it or stops."""
        return Command(f"(Read-Host '{what}')" if self.powershell else f'"${{{variable}:?{what}}}"')

    def append(self, file: Path, text: str) -> Command:
        if self.powershell:
            return self.line("Add-Content", "-LiteralPath", self.near(file), "-Value", Command("'',"), text)
        return self.line("printf", r"\n%s\n", text, Command(">>"), self.near(file))

    def make_folder(self, folder: Path) -> Command:
        return self.line("mkdir", "-Force" if self.powershell else "-p", folder)

    def near(self, file: Path) -> str:
        return (
            f"./{file.relative_to(Path.cwd()).as_posix()}" if file.is_relative_to(Path.cwd()) else str(file)
        )

    @staticmethod
    def _in(folder: Path) -> list[str]:
        return [] if folder == Path.cwd() else ["-C", str(folder)]

    def _quoted(self, word: str) -> str:
        printable = visible(word) == word and word.isprintable()
        if self.powershell:
            if not printable:
                return '"' + "".join(f"`u{{{ord(character):x}}}" for character in word) + '"'
            plain = re.fullmatch(r"[\w./][\w./:\\-]*|-[\w-]*", word)
            return word if plain else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
        if printable:
            return shlex.quote(word)
        bytes_ = (chr(b) if chr(b).isalnum() and b < 128 else f"\\{b:03o}" for b in os.fsencode(word))
        return f"\"$(printf '{''.join(bytes_)}')\""
