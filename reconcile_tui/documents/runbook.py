"""A runbook's text, YAML or Markdown: read it, compare two versions of it, and edit it by splices."""

from reconcile_tui.documents.runbook_edits import add_rule, amend_rule, bump, remove_rule
from reconcile_tui.documents.runbook_reading import declared_version, differing_rules, is_yaml, read_runbook
from reconcile_tui.documents.slugs import possible_ids
from reconcile_tui.documents.versions import next_version

__all__ = [
    "add_rule",
    "amend_rule",
    "bump",
    "declared_version",
    "differing_rules",
    "is_yaml",
    "next_version",
    "possible_ids",
    "read_runbook",
    "remove_rule",
]
