"""Failures that a user can act on."""


class ReconcileError(Exception):
    """Bad usage, bad input or a failed write: what is wrong, where, and the way out."""

    exit_code = 2

    def __init__(self, problem: str, fix: str = "", *, path: str | None = None, line: int | None = None):
        super().__init__(problem)
        self.problem = problem
        self.fix = fix
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part)
        return " ".join(part for part in (place and f"{place}:", self.problem, self.fix) if part)


def from_os_error(error: OSError) -> ReconcileError:
    return ReconcileError(f"{error.strerror or error}.", "Fix that and retry.", path=error.filename)


class NothingFoundError(ReconcileError):
    """The workspace has no runbook, or no memo."""


class UnsafeEditError(ReconcileError):
    """An edit would change more than it was asked to, so it is not made."""


class JudgeUnavailableError(ReconcileError):
    """The chosen judge cannot run, or did not rule on every line."""


class RefusedError(ReconcileError):
    """The request was understood and turned down, such as a signal that holds a secret."""

    exit_code = 1
