"""The scoreboard on a terminal."""

import math

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as Grid

from drone_autonomy.lab.evaluation.scoreboard import Table


def _figures(name: str) -> Column:
    """Return a column whose heading wraps between words, and is never cut short."""
    return Column(name, justify="right", width=1 + max(5, *map(len, name.split())))


def _spelt(figure: float) -> str:
    return "-" if math.isnan(figure) else f"{figure:.3f}" if figure < 10 else f"{figure:.0f}"


def print_table(title: str, table: Table) -> None:
    names = list(dict.fromkeys(name for row in table.values() for name in row))
    columns = [Column(no_wrap=True), *map(_figures, names)]
    grid = Grid(
        *columns, title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False, padding=0
    )
    for label, row in table.items():
        figures = (row.get(name, math.nan) for name in names)
        grid.add_row(label, *map(_spelt, figures))
    Console(markup=False, emoji=False, width=120).print(grid)
