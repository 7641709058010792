"""Keep an AI agent's memo honest against its runbook."""

from importlib import import_module
from typing import TYPE_CHECKING

from reconcile_tui.errors import ReconcileError
from reconcile_tui.version import __version__ as __version__

__all__ = ["ReconcileError", "check", "resolve", "verify"]

if TYPE_CHECKING:
    from reconcile_tui.api import check, resolve, verify
else:

    def __getattr__(name: str) -> object:
        """Every command imports this package, so the API is loaded only when it is used."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("reconcile_tui.api"), name)
