"""The help, from the live bindings: what each key would do right now, or why it cannot."""

from collections.abc import Callable

from reconcile_tui.tui.actions import SECTIONS, Action, Offer
from reconcile_tui.tui.typeset import Draw, Text, fit, prose, section

_INTRODUCTION = "Decide which side lost. Each decision is saved at once, and no file changes until you apply."


def help_page(offer: Callable[[Action], Offer]) -> Draw:
    offers = {title: [(one, offer(one)) for one in actions] for title, actions in SECTIONS.items()}

    def draw(width: int) -> list[Text]:
        rows = prose(_INTRODUCTION, width, "muted")
        for title, actions in offers.items():
            keys = max(len(" ".join(action.shown_keys)) for action, _ in actions) + 2
            labels = max(len(choice.label) for _, choice in actions) + 2
            body = []
            for action, choice in actions:
                key, label, effect = ("key", "strong", "") if choice.available else ("muted",) * 3
                lead = [
                    *fit([(" ".join(action.shown_keys), key)], keys),
                    *fit([(choice.label, label)], labels),
                ]
                said = choice.effect if choice.available else f"{action.effect} Not now: {choice.effect}"
                body += prose(said, width, effect, lead)
            rows += section(title, body, width)
        return rows

    return draw
