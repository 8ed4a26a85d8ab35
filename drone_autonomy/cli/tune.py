"""`drone-autonomy tune`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.cli._options import Config, Overrides, Overwrite, needs_extra, progress_bar
from drone_autonomy.core.errors import InputError


def _above_zero(value: float) -> float:
    if not 0 < value < math.inf:
        raise typer.BadParameter("must be above 0: no number of flights can prove a rate of zero")
    return value


def _most(what: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(callback=_above_zero, help=f"Budget: {what}")
    return option


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    flights: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, help="Recordings, each with NAME.labels.txt beside it."),
    ] = None,
    rendered: Annotated[int, typer.Option(min=0, help="How many rendered flights to add.")] = 0,
    wrong_tracks: Annotated[float, _most("tracks of nobody begun alone, an hour.")] = 1,
    interruptions: Annotated[float, _most("high-priority alerts about nobody, an hour.")] = 6,
    alerts: Annotated[float, _most("alerts of any priority about nobody, an hour.")] = 120,
    blind_ground: Annotated[float, _most("the share of it that counts as searched.")] = 0.1,
    keep: Annotated[bool, typer.Option("--keep", help="Only measure the thresholds set.")] = False,
    fps: Annotated[float | None, typer.Option(help="The rate of photos, or of videos.")] = None,
    topic: Annotated[str | None, typer.Option(help="The camera, if bags have several.")] = None,
    cache: Annotated[
        Path, typer.Option(metavar="DIR", help="Where perception's results are kept.")
    ] = Path("~/.cache/drone_autonomy/flights"),
    config: Config = None,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Choose the rules' thresholds from labelled flights and a budget, and write a config file."""
    with needs_extra("evaluate"):
        from drone_autonomy.lab.tuning import outputs
    from drone_autonomy.core.rules.loading import load_rules
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.io.destination import check_out
    from drone_autonomy.io.opening import ReadOptions
    from drone_autonomy.lab.tuning.labels import labels_of
    from drone_autonomy.lab.tuning.library import PerceptionCache
    from drone_autonomy.lab.tuning.results import Budget
    from drone_autonomy.lab.tuning.tune import tune
    from drone_autonomy.sim.sorties import Sortie
    from drone_autonomy.sim.weather import FITTED

    settings, flights = load_settings(config, overrides), flights or []
    load_rules(settings.decision)
    if len({path.resolve() for path in flights}) < len(flights):
        raise InputError("a flight is named twice, which would make it two samples")
    if len(flights) + rendered < 2:
        raise InputError("name at least two flights, as half are held out; or add --rendered N")
    if blind_ground > 1:
        raise InputError(f"--blind-ground is a share, such as 0.1, not {blind_ground:g}")
    check_out(out, outputs.FILES, overwrite=overwrite, sources=flights)
    labels = {path: labels_of(path) for path in flights}
    out.mkdir(parents=True, exist_ok=True)
    budget = Budget(
        wrong_tracks=wrong_tracks,
        false_interruptions=interruptions,
        false_alerts=alerts,
        blind_searched=blind_ground,
    )
    library = PerceptionCache(settings, cache)
    with progress_bar() as bar:
        logs = [
            library.recorded(path, labels[path], ReadOptions(fps, topic))
            for path in bar.track(flights, description="Searching recordings")
        ] + [
            library.rendered(Sortie(seed, FITTED))
            for seed in bar.track(range(rendered), description="Searching rendered flights")
        ]
        task = bar.add_task("Trying thresholds", total=None)
        result = tune(
            logs, budget, settings, library.perception, lambda: bar.advance(task), keep=keep
        )
    outputs.write(result, out)
    typer.echo(", ".join(f"{name} {value:g}" for name, value in result.chosen.thresholds.items()))
    typer.echo("\n".join(outputs.verdict(result)))
    typer.echo(f"{outputs.advice(result, out)} The plot is {out / outputs.PLOT}")
