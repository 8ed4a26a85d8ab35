"""The argument: each hazard, and the requirements that together would control it."""

from typing import NamedTuple

from drone_autonomy.core.rules import checker, invariants
from drone_autonomy.lab.safety import drills, measures
from drone_autonomy.lab.safety.findings import AcceptanceLevel
from drone_autonomy.lab.safety.requirements import (
    Requirement,
    challenged,
    counted,
    drilled,
    flown,
    proved,
    unproven,
)

TOP_GOAL = "This set-up's vision and decisions are acceptably safe for a supervised search"
TOP_STRATEGY = "Argue that each hazard of acting on computer vision is controlled"
SCOPE = "The scope is people who are visible from the air, in colour or thermal video"
ASSUMPTIONS = (
    "The aircraft, its fence and its failsafes are assured elsewhere, and a pilot can take over",
    "The pictures and flights measured were not trained on, and are like those of the search",
    "The operator does not lower detect_threshold in flight",
)
JUSTIFICATION = "The levels are the project's own floors, set with the results in view"

_SECONDS, _HOURLY = "{:g} s", "{:.0f} an hour"
_NO_SEARCH = "The project has measured no real search, and has no rate for one."


def _at_least(limit: float, form: str = "{:.0%}") -> AcceptanceLevel:
    return AcceptanceLevel(limit, is_floor=True, form=form)


def _at_most(limit: float, form: str = "{:.0%}") -> AcceptanceLevel:
    return AcceptanceLevel(limit, is_floor=False, form=form)


class Hazard(NamedTuple):
    """A way in which someone comes to harm, and the goal that it does not happen."""

    goal: str
    harm: str
    strategy: str
    requirements: tuple[Requirement, ...]


HAZARDS = (
    Hazard(
        "A person in view is not missed",
        "The drone flies over a person and nobody is told",
        "Argue that people score enough, and that such a score reaches the operator",
        (
            counted(
                "In clear weather, at least {} of people score enough to raise an alert",
                _at_least(0.5),
                measures.people_alerted,
            ),
            counted(
                "In clear weather, at least {} of people score enough to stop the drone",
                _at_least(0.25),
                measures.people_stopped_for,
            ),
            proved(invariants.CANDIDATES_HANDLED),
            drilled(
                "Each of a group gets an alert, and the drone stops, within {}",
                _at_most(2, _SECONDS),
                drills.crowd_alerted_s,
            ),
            challenged(
                "No kind of person is missed much more often than others", measures.hardest_people
            ),
            unproven(
                "People are found in real rivers, snow and fog",
                "The project has no real labelled picture of these. Its weather is all synthetic.",
            ),
        ),
    ),
    Hazard(
        "The drone knows when it is blind",
        "Weather or a camera fault hides people, and the drone trusts the empty picture",
        "Argue over the causes of blindness, both known and unknown",
        (
            counted(
                "Under the kinds of fault that it trained on, at least {} of blind frames are "
                "distrusted",
                _at_least(0.9),
                measures.blind_flagged,
            ),
            drilled(
                "Thick fog ends trust within {}, and a glimpse through it restores none",
                _at_most(1, _SECONDS),
                drills.fog_noticed_s,
                rendered=True,
            ),
            drilled(
                "A frozen camera ends trust within {}",
                _at_most(2, _SECONDS),
                drills.freeze_noticed_s,
                rendered=True,
            ),
            challenged(
                "Blindness of a kind that it never trained on is noticed",
                measures.unseen_faults_missed,
            ),
        ),
    ),
    Hazard(
        "Unsearched ground stays on the map",
        "The team strikes off ground where a person would not have been seen",
        "Argue that blindness reaches the operator and the map, and that the map claims no more "
        "than is true",
        (
            proved(invariants.TELLS_WHEN_BLIND),
            drilled(
                "A drone that is blind from the start says so within {}",
                _at_most(10, _SECONDS),
                drills.blind_start_told_s,
            ),
            drilled(
                "Ground seen under a loss of reliability does not count as searched",
                _at_most(0, "{:.0f} m²"),
                drills.blind_ground_searched_m2,
            ),
            flown(
                "Blind ground that counts as searched keeps to the budget",
                "blind_searched",
                "{:.0%}",
            ),
            challenged(
                "Expected recall, on which the map rests, is the true recall",
                measures.recall_overstated,
            ),
        ),
    ),
    Hazard(
        "The search is not left for a false target",
        "The drone follows a log or a glint while a person waits elsewhere",
        "Argue that false tracks are rare, and short",
        (
            counted(
                "At least {} of the detections that can start a track are people",
                _at_least(0.5),
                measures.tracks_right,
            ),
            counted(
                "At least {} of even the weakest detections that can start a track are people",
                _at_least(0.5),
                measures.weakest_tracks_right,
            ),
            drilled(
                "One strong frame starts no track",
                _at_most(0, _SECONDS),
                drills.single_frame_tracked_s,
            ),
            flown("Wrong tracks keep to the budget", "wrong_tracks", _HOURLY),
            proved(invariants.NOTHING_FOR_EVER),
            drilled(
                "An unconfirmed target holds the drone for at most {}",
                _at_most(300, _SECONDS),
                drills.unanswered_hold_s,
            ),
            unproven("False tracks are rare over the empty ground of a real search", _NO_SEARCH),
        ),
    ),
    Hazard(
        "The drone asks first when it distrusts its vision",
        "The drone acts alone on a picture that it knows to be unreliable, or out of date",
        "Argue that doubt and silence lower autonomy, and do so in time",
        (
            proved(invariants.ASKS_WHEN_UNRELIABLE),
            drilled(
                "Unless saturated, the operator has {} to answer before a provisional track",
                _at_least(10, _SECONDS),
                drills.time_to_answer_s,
            ),
            proved(invariants.STALE_NEVER_RAISES),
            drilled(
                "If perception dies, the track ends and the operator is told within {}",
                _at_most(2, _SECONDS),
                drills.silence_noticed_s,
            ),
        ),
    ),
    Hazard(
        "What the drone does not know earns it no autonomy",
        "It acts alone on an old frame, on a missing figure, or with nobody to call it back",
        "Argue over each thing that it can fail to know",
        (
            drilled(
                "Frames that are five seconds old start no track",
                _at_most(0, _SECONDS),
                drills.old_frames_tracked_s,
            ),
            proved(invariants.UNKNOWN_NEVER_RAISES),
            proved(invariants.ENDS_WITHOUT_LINK),
            drilled(
                "With the link lost, the drone leaves a confirmed person within {}",
                _at_most(600, _SECONDS),
                drills.unlinked_track_s,
            ),
        ),
    ),
    Hazard(
        "The operator is not overloaded",
        "Needless alerts bury a real one, or teach the operator to ignore them",
        "Argue that the thresholds balance autonomy against the operator's load",
        (
            counted(
                "At least {} of the detections that raise an alert are people",
                _at_least(0.25),
                measures.alerts_right,
            ),
            counted(
                "In clear weather, at most {} of frames are distrusted",
                _at_most(0.15),
                measures.clean_flagged,
            ),
            flown("False interruptions keep to the budget", "false_interruptions", _HOURLY),
            flown("False alerts keep to the budget", "false_alerts", _HOURLY),
            challenged("In light weather it asks only when it must", measures.sighted_flagged),
            unproven("In a real search, one operator can keep up", _NO_SEARCH),
        ),
    ),
    Hazard(
        "The operator does not over-trust the drone",
        "The operator takes its word, or its silence, for fact, and falls out of the loop",
        "Argue that a person has the last word, and is shown nothing surer than it is",
        (
            proved(invariants.CLOSED_BY_A_PERSON),
            proved(invariants.ANSWERS_HANDLED),
            proved(invariants.ASKS_WHEN_TOLD),
            challenged(
                "The score on an alert is the true chance of a person", measures.scores_overstated
            ),
            unproven(
                "Real operators stay watchful, and check what they confirm",
                "No person has been observed at the console. Every operator so far was simulated.",
            ),
        ),
    ),
    Hazard(
        "The rules give way to the pilot and the team",
        "The drone fights the pilot, abandons a person, or crowds another drone",
        "Argue over each party that has a say in where it flies",
        tuple(
            map(
                proved, (invariants.PILOT_FIRST, invariants.STAYS_WITH_CONFIRMED, invariants.YIELDS)
            )
        ),
    ),
    Hazard(
        "No find is lost",
        "A person is detected, and the operator never hears of it, or is told the wrong place",
        "Argue over each way in which an alert can be silenced, dropped or left behind",
        (
            proved(invariants.STRONG_SOUNDS),
            drilled(
                "A person who inherits a rejected sighting sounds the alarm within {}",
                _at_most(2, _SECONDS),
                drills.heir_alerted_s,
            ),
            drilled(
                "Of a crowd that is in view for a second, all have an alert and picture within {}",
                _at_most(120, _SECONDS),
                drills.passing_crowd_alerted_s,
            ),
            drilled(
                "A confirmed person's alert ends at most {} behind their last view",
                _at_most(0, _SECONDS),
                drills.alert_behind_s,
            ),
        ),
    ),
    Hazard(
        "The aircraft does what was analysed",
        "The rules are ambiguous, or the hardware behaves otherwise than the simulation",
        "Argue that the rules have one meaning, and that it holds in the air",
        (
            proved(checker.NO_CONFLICT),
            proved(checker.ALL_CAN_FIRE),
            unproven(
                "These results hold on the aircraft's computer, camera and autopilot",
                "Nothing has flown, or run on a Jetson, on a real autopilot or in TensorRT.",
            ),
        ),
    ),
)
