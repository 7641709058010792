"""What a pass says of itself: in its block, and in its commit message."""

from collections import Counter
from typing import Any

from reconcile_tui.documents.memo.reading import keep_key, wording_key
from reconcile_tui.documents.text import plural
from reconcile_tui.model import SIDES, Side
from reconcile_tui.operations.garbage_pass.plan import Plan
from reconcile_tui.operations.garbage_pass.units import Unit
from reconcile_tui.operations.recording.record import edits_json

OUTCOMES: dict[Side, str] = {
    "memo": "memo lost",
    "runbook": "runbook lost",
    "both": "both lost",
    "none": "neither lost",
}
_LISTED = 50


def pass_meta(plan: Plan) -> dict[str, Any]:
    patches = [patch for unit in plan.units for patch in unit.patches]
    edits = iter(edits_json(plan.draft, [*patches, *plan.bumps]))
    decisions = [_decision(plan, unit, [next(edits) for _ in unit.patches]) for unit in plan.units]
    return {"type": "pass", "decisions": decisions, "edits": list(edits)}


def _keep_key(unit: Unit) -> str:
    decision = unit.decision
    line_key = unit.line.key if unit.line else wording_key(decision.line_text)
    return keep_key(line_key, decision.kind, decision.rule_was)


def _decision(plan: Plan, unit: Unit, edits: list[dict[str, Any]]) -> dict[str, Any]:
    decision, line = unit.decision, unit.line
    binding = plan.contents.bindings[line.id] if line else ()
    path = decision.rule_path or next(iter(binding), plan.contents.runbooks[0].path)
    place = line and {"id": line.id, "key": line.key, "path": line.path, "line": line.line}
    return {
        "finding": decision.finding,
        "lost": decision.lost,
        "kind": decision.kind,
        "judge": decision.judge,
        "evidence": decision.evidence,
        "reason": decision.reason,
        "key": _keep_key(unit),
        "line": {**place, "before": line.text, "after": unit.line_after} if line and place else None,
        "rule": _rule(unit),
        "versions": {
            "stamp": line.stamp.version if line and line.stamp else None,
            "before": plan.contents.runbook(path).version,
            "after": plan.runbooks[path].version,
        },
        "checked": {path: stamp.version for path, stamp in plan.restamper.reached(unit).items()},
        "edits": edits,
    }


def _rule(unit: Unit) -> dict[str, Any] | None:
    rule = unit.rule_after or unit.rule
    if rule is None:
        return None
    told = {"id": rule.id, "path": rule.path}
    after = unit.rule_after.text if unit.rule_after else None
    if unit.rule and unit.decision.rule_gone:
        return {**told, "before": None, "after": after if unit.edits_rule else None, "was": unit.rule.text}
    return {**told, "before": unit.rule.text if unit.rule else None, "after": after}


def tally(plan: Plan) -> dict[Side, int]:
    counts = Counter(unit.decision.lost for unit in plan.units)
    return {side: counts[side] for side in SIDES if counts[side]}


def commit_message(plan: Plan) -> tuple[str, str]:
    """Memo text stays out: "Fixes #1" or "[skip ci]" in a commit message is an order to the host."""
    outcomes = ", ".join(f"{OUTCOMES[side]} {count}" for side, count in tally(plan).items())
    rows = [
        f"- {OUTCOMES[unit.decision.lost]}: {unit.decision.path}{f':{unit.line.line}' if unit.line else ''}"
        f" ({unit.decision.kind})"
        for unit in plan.units[:_LISTED]
    ]
    rows += [f"- and {plural(len(plan.units) - _LISTED, 'other')}"] * (len(plan.units) > _LISTED)
    rows += [f"\n{path}: {before} -> {after}" for path, (before, after) in plan.versions.items()]
    return f"Garbage pass: {outcomes}", "\n".join(rows)


def plan_json(plan: Plan) -> dict[str, Any]:
    return {
        "decisions": [
            {"id": one.finding, "kind": one.kind, "lost": one.lost, "path": one.path, "text": one.line_text}
            for one in (unit.decision for unit in plan.units)
        ],
        "skipped": [{"id": one.decision.finding, "reason": one.why} for one in plan.skipped],
        "files": [change.source.path for change in plan.draft.changes()],
        "versions": {path: {"before": old, "after": new} for path, (old, new) in plan.versions.items()},
    }
