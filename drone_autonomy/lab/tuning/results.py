"""What `tune` found, as it is stored in `tune.json`."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

RESULT = "tune.json"
SHIPPED = Path(__file__).with_name("defaults.json")
"""The default thresholds, measured on rendered flights."""


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="strings")


class Estimate(_Stored):
    """A figure, and a bound to each side that holds 19 times in 20."""

    value: float
    low: float
    high: float


class Budget(_Stored):
    """The most that a team will put up with. Each field bounds its namesake in `Figures`."""

    wrong_tracks: float
    false_interruptions: float
    false_alerts: float
    blind_searched: float


class Figures(_Stored):
    """What came of some flights. Rates are for each hour of search; the rest are shares."""

    flights: int
    hours: float
    people: int
    found: Estimate | None = None
    time_to_track_s: float | None
    """The mean, from a person's coming into view."""
    wrong_tracks: Estimate
    """Tracks of nobody that the drone began on its own, provisional ones included."""
    interruptions: Estimate
    """Alarms: each time that an alert is raised at, rises to, or reopens at high priority."""
    false_interruptions: Estimate
    """Those of them that were about nobody."""
    false_alerts: Estimate
    """Alerts of any priority about nobody."""
    blind_searched: Estimate | None = None
    """Of the ground where the detector was blind, what counted as searched."""
    clear_searched: Estimate | None = None


class Point(_Stored):
    """One choice of thresholds, by their names under `decision`."""

    thresholds: dict[str, float]
    tuning: Figures
    held_out: Figures


class BudgetCheck(_Stored):
    """What the held-out flights say of one line of the budget."""

    status: Literal["met", "unproved", "missed"]
    more_hours: float | None = None
    """Where it is unproved: the further flying, in all, that would prove it at the same rate."""


class TuneResult(_Stored):
    """One run of `tune`."""

    format_version: Literal[1] = 1
    bundle: str
    """The bundle's digest."""
    precision: str
    rules_sha256: str
    settings: dict[str, Any]
    """Every setting by its dotted name, with the chosen thresholds."""
    budget: Budget
    rendered_flights: int
    recordings: list[str]
    held_out: list[str]
    chosen: Point
    findings: dict[str, BudgetCheck]
    """By the budget's field."""
    sweeps: dict[str, list[Point]]
    """Each threshold varied alone, with the others as they were chosen."""
