"""A result for people and for the nodes: the verdict in words, the config file and the plot."""

import math
from collections.abc import Iterator
from pathlib import Path

import yaml
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten
from drone_autonomy.lab.tuning.results import RESULT, Estimate, TuneResult

CONFIG, PLOT = "config.yaml", "trade-off.png"
FILES = CONFIG, PLOT, RESULT
TITLES = {
    "found": "People found",
    "wrong_tracks": "Wrong tracks an hour",
    "false_interruptions": "False interruptions an hour",
    "false_alerts": "False alerts an hour",
    "blind_searched": "Blind ground counted as searched",
    "clear_searched": "Clear ground counted as searched",
}
_SHARES = ("found", "blind_searched", "clear_searched")
_PANELS = {
    "detect_threshold": ("wrong_tracks", "false_interruptions", "time_to_track_s"),
    "alert_threshold": ("false_alerts", "found", "time_to_track_s"),
    "uncertainty_threshold": ("blind_searched", "clear_searched", "time_to_track_s"),
}


def write(result: TuneResult, out: Path) -> None:
    (out / CONFIG).write_text(config(result), encoding="utf-8")
    (out / RESULT).write_text(result.model_dump_json() + "\n", encoding="utf-8")
    plot(result).savefig(out / PLOT, dpi=90)


def verdict(result: TuneResult) -> Iterator[str]:
    figures = result.chosen.held_out
    yield (
        f"Held out: {figures.flights} flights, {_duration(figures.hours)}, {figures.people} people."
        " Each bound in brackets holds 19 times in 20."
    )
    for name, title in TITLES.items():
        if figure := getattr(figures, name):
            yield f"{title}: {spelt(name, figure)}.{_against_budget(result, name)}"
    if figures.time_to_track_s is not None:
        yield f"Mean time to track: {figures.time_to_track_s:.0f} s."
    if figures.blind_searched is None:
        yield "No held-out flight is known to be blind, so blind ground was not measured."
    yield from _price_in_people(result)


def advice(result: TuneResult, out: Path) -> str:
    """Say what to do with the config file. Only a budget that is met commends it."""
    statuses = {finding.status for finding in result.findings.values()}
    if "missed" in statuses:
        return f"Do not fly {out / CONFIG}: it missed the budget. Try `adapt`, or a larger budget."
    if "unproved" in statuses:
        return f"The thresholds are in {out / CONFIG}, but these flights do not prove the budget."
    return f"Fly it with --config {out / CONFIG}."


def spelt(name: str, figure: Estimate) -> str:
    high = "any number" if math.isinf(figure.high) else _number(name, figure.high)
    return f"{_number(name, figure.value)} ({_number(name, figure.low)} to {high})"


def config(result: TuneResult) -> str:
    """Give a ROS parameter file of the thresholds, and of all else that is not at its default."""
    defaults = flatten(Settings())
    sections: dict[str, dict[str, object]] = {}
    for name, value in result.settings.items():
        section, _, key = name.partition(".")
        if value != defaults[name] or key in result.chosen.thresholds:
            sections.setdefault(section, {})[key] = value
    notes = [f"From `drone-autonomy tune`, for the bundle {result.bundle[:12]}.", *verdict(result)]
    parameters = yaml.safe_dump({"/**": {"ros__parameters": sections}}, allow_unicode=True)
    return "".join(f"# {note}\n" for note in notes) + parameters


def plot(result: TuneResult) -> Figure:
    figure = Figure((13, 7), layout="constrained")
    figure.suptitle(
        f"Each threshold varied alone, on {result.chosen.held_out.flights} held-out flights. "
        "Shaded: confidence bounds. Red: the budget. Dotted: the choice."
    )
    columns = figure.subplots(3, len(_PANELS), sharex="col").T
    for column, (swept, names) in zip(columns, _PANELS.items(), strict=True):
        for axes, name in zip(column, names, strict=True):
            _panel(axes, result, swept, name)
        column[-1].set_xlabel(f"decision.{swept}")
    return figure


def _panel(axes: Axes, result: TuneResult, swept: str, name: str) -> None:
    axes.set_title(TITLES.get(name, "Mean time to track, in seconds"), fontsize="medium")
    axes.axvline(result.chosen.thresholds[swept], color="black", linestyle=":")
    if most := getattr(result.budget, name, None):
        axes.axhline(most, color="tab:red")
    line = {each.thresholds[swept]: getattr(each.held_out, name) for each in result.sweeps[swept]}
    bounded = {at: each for at, each in line.items() if isinstance(each, Estimate)}
    line |= {at: each.value for at, each in bounded.items()}
    axes.plot(list(line), list(line.values()), "o-")
    lows, highs = ([getattr(each, side) for each in bounded.values()] for side in ("low", "high"))
    axes.fill_between(list(bounded), lows, highs, alpha=0.2)
    axes.set_ylim(0, 1.02 if name in _SHARES else 1.1 * axes.get_ylim()[1])


def _price_in_people(result: TuneResult) -> Iterator[str]:
    """Say whom the budget on alerts leaves unfound, which the team may think too dear."""
    chosen = result.chosen.held_out.found
    for point in result.sweeps["alert_threshold"][:1]:
        found, rate = point.held_out.found, point.held_out.false_alerts
        if chosen and found and found.value > chosen.value:
            yield (
                f"An alert_threshold of {point.thresholds['alert_threshold']:g} would find "
                f"{found.value:.0%}, with {rate.value:.0f} false alerts an hour."
            )


def _against_budget(result: TuneResult, name: str) -> str:
    if name not in result.findings:
        return ""
    finding, most = result.findings[name], _number(name, getattr(result.budget, name))
    if finding.more_hours is None:
        return f" The budget of {most} is {'met' if finding.status == 'met' else 'MISSED'}."
    return (
        f" The budget of {most} is NOT PROVED: that needs about "
        f"{_duration(finding.more_hours)} more of such flights."
    )


def _number(name: str, value: float) -> str:
    return f"{value:.0%}" if name in _SHARES else f"{value:.0f}" if value >= 10 else f"{value:.2g}"


def _duration(hours: float) -> str:
    return f"{hours:.1f} h" if hours >= 1 else f"{hours * 60:.1f} min"
