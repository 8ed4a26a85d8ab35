"""Flights' tallies, pooled into figures with bounds."""

from collections.abc import Sequence
from statistics import mean

from drone_autonomy.core.settings import Settings
from drone_autonomy.lab.tuning.bounds import Sample
from drone_autonomy.lab.tuning.perception_log import Tape
from drone_autonomy.lab.tuning.playback import fly, searched_share
from drone_autonomy.lab.tuning.results import Figures


class Trial:
    """Some flights, flown under one set of settings."""

    def __init__(
        self,
        tapes: Sequence[Tape],
        settings: Settings,
        searched: dict[Tape, float] | None = None,
        *,
        always_ask: bool = False,
    ) -> None:
        """Take `searched` from a trial with the same gate, to save drawing the maps again."""
        self.searched = searched or {
            tape: searched_share(tape, settings) for tape in tapes if tape.blind or tape.clear
        }
        tallies = [fly(tape, settings, always_ask=always_ask) for tape in tapes]
        hours = [tape.times_s[-1] / 3600 for tape in tapes]

        def rate(events: Sequence[set[str]]) -> Sample:
            return Sample.of(list(zip(map(len, events), hours, strict=True)))

        def ground(of: Sequence[Tape]) -> Sample:
            return Sample.of([(self.searched[tape], 1) for tape in of], is_share=True)

        found = [(len(each.found), len(each.tape.sought)) for each in tallies]
        self.samples = {
            "found": Sample.of(found, is_share=True),
            "wrong_tracks": rate([each.wrong_tracks for each in tallies]),
            "interruptions": rate([each.interruptions for each in tallies]),
            "false_interruptions": rate([e.interruptions & e.false_alerts for e in tallies]),
            "false_alerts": rate([each.false_alerts for each in tallies]),
            "blind_searched": ground([tape for tape in tapes if tape.blind]),
            "clear_searched": ground([tape for tape in tapes if tape.clear]),
        }
        times_s = [each.tracked_after_s[person] for each in tallies for person in each.found]
        self.figures = Figures.model_validate(
            {
                "flights": len(tapes),
                "hours": sum(hours),
                "people": sum(people for _, people in found),
                "time_to_track_s": mean(times_s) if times_s else None,
                **{name: each.estimate for name, each in self.samples.items() if each.flights},
            }
        )
