"""`drone-autonomy terrain`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.core.errors import InputError


def command(
    file: Annotated[Path, typer.Argument(help="The ground's heights, as a GeoTIFF.")],
    out: Annotated[Path, typer.Option(help="The grid to write.")] = Path("terrain.npz"),
    around: Annotated[str, typer.Option(help="Keep only the ground around LAT,LON.")] = "",
    radius_km: Annotated[float, typer.Option(min=0.1, help="How far around it.")] = 10.0,
    unit: Annotated[str, typer.Option(help="m or ft, if the file does not say.")] = "",
) -> None:
    """Prepare a terrain for the aircraft, which reads it without GDAL."""
    from drone_autonomy.core.settings.geo import position_of
    from drone_autonomy.ground.terrain import prepare_terrain

    try:
        centre = position_of(around)
    except ValueError as error:
        raise InputError(f"--around {error}") from None
    if out.suffix != ".npz":
        raise InputError(f"--out must end in .npz, and {out} does not")
    terrain = prepare_terrain(file, centre, radius_km * 1000, unit)
    terrain.save(out)
    known = terrain.grid_m[terrain.void_m == 0]
    typer.echo(
        f"{known.size * terrain.cell_m**2 / 1e6:.1f} km2 in cells of {terrain.cell_m:.0f} m, "
        f"from {known.min():.0f} to {known.max():.0f} m above sea level"
    )
    typer.echo(f"Copy it to the aircraft, and fly with --set geo.terrain={out}")
