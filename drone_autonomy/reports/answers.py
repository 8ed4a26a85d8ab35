"""An operator who answers from a script: in a replay, a simulated flight and `tune`."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from drone_autonomy.core.errors import InputError, faults_of
from drone_autonomy.core.settings.files import read_text
from drone_autonomy.core.types.decisions import Alert, Answer, Decision, Priority, State, Verdict


class ScriptedAnswer(BaseModel):
    """One entry of the file."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    answer: Verdict
    stamp: float | None = Field(default=None, ge=0)
    """As in `events.jsonl`, or seconds from the start. None is straight after the entry above."""
    after: tuple[str, ...] = ()
    """Answer the next alert that one of these rules acts on, `delay_s` later."""
    delay_s: float = Field(default=2.0, ge=0)
    alert: str | None = None
    sighting: int | None = None
    operator: str = ""
    note: str = ""


def read_answers(path: Path) -> list[ScriptedAnswer]:
    """Read a YAML or JSON list, or JSON Lines from a `.jsonl` file."""
    text = read_text(path)
    try:
        if path.suffix.lower() == ".jsonl":
            lines = enumerate(re.split(r"\r\n?|\n", text), start=1)
            entries = [_json_line(line, number) for number, line in lines if line.strip()]
        elif path.suffix.lower() == ".json":
            entries = json.loads(text)
        else:  # every value stays text, so that a note such as "no" or "12:30" is kept
            entries = yaml.load(text, yaml.BaseLoader) or []
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise InputError(f"{path} cannot be read as answers: {cause}") from None
    if not isinstance(entries, list):
        raise InputError(f"{path} must hold a list, such as: - {{stamp: 4.2, answer: confirm}}")
    return [_checked(entry, f"{path}, answer {n}") for n, entry in enumerate(entries, start=1)]


def _json_line(line: str, number: int) -> object:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg}: line {number} column {error.colno}") from None


def _checked(entry: object, where: str) -> ScriptedAnswer:
    try:
        return ScriptedAnswer.model_validate(entry)
    except ValidationError as error:
        keys = ", ".join(ScriptedAnswer.model_fields)
        raise InputError(f"{where}: {faults_of(error)} (the keys are {keys})") from None


class ScriptedOperator:
    """Gives each answer at its time, or as soon after as there is an alert for it."""

    def __init__(self, answers: Sequence[ScriptedAnswer]) -> None:
        self.waiting = list(answers)
        self._start_s: float | None = None

    def on_decision(self, decision: Decision) -> None:
        """Give the next entry its alert and its time, if it waits for this rule."""
        first = next(iter(self.waiting), None)
        if first and decision.alert and decision.rule.upper() in map(str.upper, first.after):
            due = {"after": (), "alert": decision.alert, "stamp": decision.stamp_s + first.delay_s}
            self.waiting[0] = first.model_copy(update=due)

    def answer(self, now_s: float, state: State, alerts: Iterable[Alert]) -> Answer | None:
        if self._start_s is None:
            self._start_s = now_s
        for scripted in self.waiting:
            if scripted.stamp is None:
                due = scripted is self.waiting[0] and not scripted.after
            else:
                from_start = scripted.stamp < self._start_s / 2
                due = now_s >= scripted.stamp + self._start_s * from_start
            if due and (alert := _addressee(scripted, state, alerts)):
                self.waiting.remove(scripted)
                return Answer(alert, scripted.answer, scripted.operator, scripted.note)
        return None


def _addressee(scripted: ScriptedAnswer, state: State, alerts: Iterable[Alert]) -> str | None:
    """Find the alert that the entry names, or else the one that an operator would see first."""
    if scripted.alert is not None:
        return next((alert.id for alert in alerts if alert.id == scripted.alert), None)
    if scripted.sighting is not None:
        about = [alert for alert in alerts if alert.sighting == scripted.sighting]
        if len({(alert.run, alert.camera_name) for alert in about}) > 1:
            raise InputError(
                f"an answer names sighting {scripted.sighting}, which this recording uses for "
                f"several: name one of the alerts {', '.join(alert.id for alert in about)} instead"
            )
        return about[-1].id if about else None
    if scripted.answer is Verdict.RELEASE:
        return state.target_alert
    asking = [alert for alert in alerts if alert.open and alert.sighting is not None]
    asking.sort(key=lambda a: (a.id != state.target_alert, a.priority is not Priority.HIGH))
    return asking[0].id if asking else None
