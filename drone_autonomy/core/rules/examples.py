"""A counter-example in plain words."""

import math
from collections.abc import Mapping

from drone_autonomy.core.rules.conditions import Facts, Test, as_text
from drone_autonomy.core.rules.machine import DRONE_EVENTS, Event, Situation, Stage
from drone_autonomy.core.rules.vocabulary import QUANTITIES, STATES, THRESHOLDS, Recency
from drone_autonomy.core.types.decisions import Mode


def describe(
    situation: Situation, event: Event, world: Facts, thresholds: Mapping[str, float]
) -> str:
    """Name the event, the mode, and each fact that is out of the ordinary."""
    facts = {**situation._asdict(), **world}
    if event in DRONE_EVENTS or facts.get("view") is Recency.SEEN:
        facts.pop("view", None)
    said: dict[Test, str] = {}
    for phrase, test in STATES.items():
        if isinstance(test, Test) and test.fact in facts and test.passes(facts):
            said.setdefault(test, phrase)
    phrases = list(said.values())
    if event in DRONE_EVENTS:
        phrases = [phrase for phrase in phrases if not phrase.startswith("the candidate")]
    elif situation.stage is not Stage.TARGET and situation.mode not in (
        Mode.SEARCHING,
        Mode.MANUAL,
    ):
        phrases.insert(
            1, f"its target is another{' confirmed' * situation.target_confirmed} person"
        )
    if not facts["loss_of_reliability"]:
        phrases.append("there is no loss of reliability")
    for name, quantity in QUANTITIES.items():
        value = facts.get(quantity.fact, math.nan)
        if not math.isnan(value) and (quantity.fact != "score" or event is Event.SEEN):
            exactly = [
                f" (exactly {threshold})"
                for threshold, fact in THRESHOLDS.items()
                if fact == quantity.fact and thresholds[threshold] == value
            ]
            phrases.append(f"{name} is {as_text(value)}{''.join(exactly[:1])}")
    return f"When {event.value} while {', '.join(phrases[:-1])} and {phrases[-1]}"
