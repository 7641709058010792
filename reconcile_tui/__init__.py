"""Keep an AI agent's memo honest against its runbook."""

__version__ = "0.1.0"
