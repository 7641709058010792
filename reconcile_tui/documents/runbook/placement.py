"""Where a new rule goes. A rule is read with its section, so it never just lands in the last one."""

import re
from collections.abc import Iterable

from reconcile_tui.model import Rule

NEW_SECTION = "General"
_FOR_ANY_RULE = re.compile(
    r"[\W\d_]*(?:(?:general|other)(?: rules)?|rules|misc(?:ellaneous)?)\W*", re.IGNORECASE
)


def section_for(
    was: Rule | None, sections: Iterable[tuple[str, ...]], top: tuple[str, ...]
) -> tuple[str, ...]:
    """The headings of the section that it was in, else of one for any rule. It may have to be started.

    `sections` are those that can take a rule; `top` is the headings that stand over the whole file.
    """
    known = list(sections)
    before = was.context.headings[len(top) :] if was else ()
    if was and before:
        return next((found for found in known if found == was.context.headings), None) or next(
            (found for found in known if found[-1:] == before[-1:]), (*top, before[-1])
        )
    general = (found for found in known if len(found) == len(top) + 1 and _FOR_ANY_RULE.fullmatch(found[-1]))
    return top if top in known or not known else next(general, (*top, NEW_SECTION))
