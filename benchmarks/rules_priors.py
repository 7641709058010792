"""What each feature of the rules judge is expected to weigh. A fit starts here, and keeps each sign.

Features lie between 0 and about 2. They are worked out in contradicting.py, absorbed.py, stale.py, cover.py
and manner.py. A feature that starts at 0 may take either sign.
"""

from reconcile_tui.judges.rules.manner import MANNERS

_MANNER = dict.fromkeys(MANNERS, 0)
_COVER = dict.fromkeys(
    (
        *("said_here", "margin", "unused_names", "opens_with_the_rule", "newer_rule"),
        *("span", "new_tail", "contrast", "added", "added_names", "added_amount"),
        *("unknown", "unknown_names", "parts", "phrases", "both_affirm", "affirms_denied"),
    ),
    0,
)

_CLASHES = {
    "amount": 2,
    "branch": 3,
    "tool": 2.5,
    "name": 0.5,
    "opposite": 1,
    "extent": 0.5,
    "replaced": 2,
    "ban": 2,
    "refusal": 1,
    "waiver": 2,
    "leave": 2,
    "order": 2,
}

PRIORS: dict[str, dict[str, float]] = {
    "contradicting": {
        "bias": -6,
        **_COVER,
        **_MANNER,
        "retired_name": 9,
        # The same subject
        "line_share": 1,
        "rule_share": 1,
        "shared": 1,
        "rank": 1,
        "opening": 0.5,
        "other_opening": -2,
        "other_subject": -5,
        # The same scope
        "other_scope": -4,
        "elsewhere": -4,
        "story": -4,
        # An instruction against an instruction
        "permits": 1,
        "line_commands": 0.3,
        "rule_commands": 0.5,
        "example": -0.5,
        "more_claims": -0.2,
        "long_line": -3,
        "long_rule": -1,
        # Signs that they agree after all
        "agrees": -1.5,
        "same_joints": -0.5,
        "backed": -2,
        "cites_a_rule": -0.5,
        # The clash: its strength, and its strength times how well the two sentences fit
        **_CLASHES,
        **{f"{kind}_fit": 2.5 for kind in _CLASHES},
        "amount_labelled": 1,
        "tool_incidental": -1,
        "tool_used": 1,
        "ban_never_used": 1.5,
        "ban_firm": 1,
        "ban_other_name": -0.5,
        "ban_echoed": -1.5,
        "ban_beside_remedy": -1,
        "refusal_other_name": -0.5,
        "refusal_echoed": -1.5,
    },
    "absorbed": {
        "bias": -4,
        **_COVER,
        **_MANNER,
        # How much is said
        "line_share": 2,
        "rule_share": 1,
        "shared": 1,
        "rank": 1,
        "plain_words": 0.5,
        "tail_share": 1.5,
        "least_part": 1,
        "same_joints": 0.5,
        # What is added
        "contrast": -0.5,
        "surplus": -4,
        "added_run": -0.5,
        "added_names": -1.5,
        "added_amount": -2,
        "swapped": -5,
        # The same stance
        "same_ban": 0.5,
        "denies_alone": -0.5,
        "affirms_alone": -1,
        "value_clash": -5,
        "ban_clash": -5,
        "refusal_clash": -5,
        "leave_clash": -4,
        # What sort of text each is
        "line_commands": 0.3,
        "long_rule": -1,
        "scrap": -4,
        "story": -4,
        "elsewhere": -3,
    },
    "stale": {
        "bias": -5,
        "retired_name": 7.5,
        # It is about the old wording, more than about today's
        "shared": 1,
        "around": 1,
        "lead": 2,
        "subject": 1,
        "subject_among_few": 1,
        "cites_a_rule": 1,
        "one_word": -1,
        "swapped": -3,
        # What they share has left the rule, or the whole runbook
        "lost": 2,
        "gone_identifier": 1,
        "gone": 2,
        "gone_around": 1,
        "dropped_topic": 2.5,
        "restates": 4,
        "gone_name": 1,
        "gone_pairs": 1,
        "same_names": 0,
        "succeeded": 0,
        "removed": 0,
        # What sort of text each is
        "denies": -0.5,
        "listing": -1,
        "long_line": -4,
        "long_rule": -1,
        "story": -4,
        "elsewhere": -3,
    },
}
