"""Time the rules: the check before flight, and one decision with none to 300 candidates in view."""

import statistics
import time
from collections.abc import Callable

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.rules.checker import check
from drone_autonomy.core.rules.loading import SHIPPED_RULES, read_rules
from drone_autonomy.core.rules.rule_book import thresholds_of
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Answer, Verdict
from drone_autonomy.core.types.geometry import Box, LatLon, Place
from drone_autonomy.core.types.observations import Observation, Sighting
from drone_autonomy.core.types.reliability import Level, Reliability

FRAMES = 60
FRAME_S = 1 / 30
CLEAR = Reliability(0.1, (0.05, 0.15), Level.CONFIDENT, 0.9, 0.8, loss_of_reliability=False)


def cpu_ms(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def step_ms(count: int, *, all_new: bool) -> float:
    decider, times = Decider(DecisionSettings()), []
    for frame in range(FRAMES):
        now_s, first = frame * FRAME_S, frame * count * all_new
        sightings = tuple(
            Sighting(first + n, Box(n, 0, 8, 16), 0.9 - 0.5 * n / count, 0.1, 0.0, now_s)
            for n in range(count)
        )
        observation = Observation(now_s, 1920, 1080, (), sightings, CLEAR)
        times.append(cpu_ms(decider.step, now_s, observation))
    return statistics.median(times)


def alerts_ms(count: int) -> float:
    """Raise five alerts a second, each in view for a second, and reject every tenth."""
    decider = Decider(DecisionSettings(alerts_per_minute=6000))
    start = time.process_time()
    for frame in range(count):
        now_s = frame / 5
        sightings = tuple(
            Sighting(n, Box(0, 0, 8, 16), 0.5, 0.1, 0.0, now_s, place=Place(LatLon(n / 1e4, 0), 2))
            for n in range(max(frame - 4, 0), frame + 1)
        )
        alerts = decider.step(now_s, Observation(now_s, 1920, 1080, (), sightings, CLEAR)).alerts
        if frame % 10 == 0:
            decider.step(now_s, Answer(alerts[0].id, Verdict.REJECT))
    return 1000 * (time.process_time() - start)


def main() -> None:
    print(f"parse the rule file   {cpu_ms(read_rules, SHIPPED_RULES):7.0f} ms")
    book, thresholds = read_rules(SHIPPED_RULES), thresholds_of(DecisionSettings())
    print(f"check it              {cpu_ms(check, book, thresholds):7.0f} ms")
    for count in (0, 1, 30, 300):
        print(f"step, {count:3} in view     {step_ms(count, all_new=False):7.2f} ms")
    print(f"step, 300 new a frame {step_ms(300, all_new=True):7.2f} ms")
    for count in (500, 5000):
        print(f"{count:4} alerts in all    {alerts_ms(count):7.0f} ms")


if __name__ == "__main__":
    main()
