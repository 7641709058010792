"""The stamps that a pass gives to the lines it keeps or rewrites."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from reconcile_tui.documents.markdown.items import Item
from reconcile_tui.documents.runbook.pairs import wording
from reconcile_tui.model import Runbook, Stamp
from reconcile_tui.operations.garbage_pass.units import Unit
from reconcile_tui.workspace.reading.contents import Contents


class Restamper:
    """A stamp moves only past changes that the reviewer saw: those shown, and those of this pass."""

    def __init__(self, contents: Contents, after: Mapping[str, Runbook], units: Sequence[Unit]) -> None:
        self._contents = contents
        self._after = after
        self._edited = {unit.rule.id: unit for unit in reversed(units) if unit.edits_rule and unit.rule}
        self._ids = {
            (rule.path, wording(rule)): rule.id for runbook in after.values() for rule in runbook.rules
        }

    def reached(self, unit: Unit) -> dict[str, Stamp]:
        """By runbook path, the version that the unit's line has now been checked against."""
        names = (*(unit.line.leans_on if unit.line else ()), unit.decision.rule or "")
        overtaken = any(name in self._edited for name in names if not (unit.edits_rule and name == names[-1]))
        reached = {}
        for seen in unit.decision.seen:
            path = seen.runbook or self._contents.runbooks[0].path
            if path in self._after:
                moves_on = seen == self._contents.stamp_now(self._contents.runbook(path)) and not overtaken
                reached[path] = self._contents.stamp_now(self._after[path]) if moves_on else seen
        return reached

    def stamps(self, unit: Unit, item: Item) -> tuple[Stamp, ...] | None:
        """None leaves the line's stamps as they are."""
        reached = self.reached(unit)
        if not (item.stamps and reached and unit.line):
            return None
        binding = self._contents.bindings[unit.line.id]
        stamps: dict[str, Stamp] = {}
        for written in item.stamps:
            path = written.stamp and self._contents.dater.runbook_of(written.stamp, binding)
            path = (
                path
                if path and path in reached
                else next(iter(p for p in (*binding, *reached) if p in reached))
            )
            moved_on = reached[path].version == self._after[path].version
            rules = (self._id_at(path, name, moved_on) for name in unit.line.leans_on)
            stamps[path] = replace(reached[path], rules=tuple(dict.fromkeys(filter(None, rules))))
        return tuple(stamps.values())

    def _id_at(self, path: str, name: str, moved_on: bool) -> str | None:
        """A rule's id at the version that the stamp will name; None if it is gone by then."""
        rule = self._contents.rules_by_id.get((path, name))
        if not moved_on:
            return rule.id if rule else None
        if name in self._edited and self._edited[name].decision.rule_path == path:
            rule = self._edited[name].rule_after
        if rule is None:
            return None
        return rule.id if rule.named else self._ids.get((path, wording(rule)))
