"""Flights' tallies, pooled into figures with bounds."""

from collections.abc import Sequence, Sized
from statistics import mean

from drone_autonomy.core.settings import Settings
from drone_autonomy.lab.tuning.bounds import Sample
from drone_autonomy.lab.tuning.perception_log import PerceptionLog
from drone_autonomy.lab.tuning.playback import fly, searched_share
from drone_autonomy.lab.tuning.results import Figures


class PooledFlights:
    """Some flights, flown under one set of settings."""

    def __init__(
        self,
        logs: Sequence[PerceptionLog],
        settings: Settings,
        searched: dict[PerceptionLog, float] | None = None,
        *,
        always_ask: bool = False,
    ) -> None:
        """Take `searched` from a trial with the same gate, to save drawing the maps again."""
        self.searched = searched or {
            log: searched_share(log, settings) for log in logs if log.blind or log.clear
        }
        tallies = [fly(log, settings, always_ask=always_ask) for log in logs]
        hours = [log.times_s[-1] / 3600 for log in logs]

        def rate(events: Sequence[Sized]) -> Sample:
            return Sample.of(list(zip(map(len, events), hours, strict=True)))

        def ground(of: Sequence[PerceptionLog]) -> Sample:
            return Sample.of([(self.searched[log], 1) for log in of], is_share=True)

        found = [(len(each.found), len(each.log.sought)) for each in tallies]
        self.samples = {
            "found": Sample.of(found, is_share=True),
            "wrong_tracks": rate([each.wrong_tracks for each in tallies]),
            "interruptions": rate([each.interruptions for each in tallies]),
            "false_interruptions": rate([each.false_interruptions for each in tallies]),
            "false_alerts": rate([each.false_alerts for each in tallies]),
            "blind_searched": ground([log for log in logs if log.blind]),
            "clear_searched": ground([log for log in logs if log.clear]),
        }
        times_s = [each.tracked_after_s[person] for each in tallies for person in each.found]
        self.figures = Figures.model_validate(
            {
                "flights": len(logs),
                "hours": sum(hours),
                "people": sum(people for _, people in found),
                "time_to_track_s": mean(times_s) if times_s else None,
                **{name: each.estimate for name, each in self.samples.items() if each.flights},
            }
        )
