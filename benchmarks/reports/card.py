"""Time a large card through `replay`, and the record that it leaves.

python -m benchmarks.reports.card [--photos 500] [--people 20] [--overlap]
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import PIL.Image

from benchmarks.clips import Scenes
from benchmarks.processes import run
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.search.finds import FindVerdict
from drone_autonomy.ground.search.record import Search
from drone_autonomy.reports.handover import publish

SIZE = (640, 480)
ORIGIN = LatLon(47.25, 11.5)
SPACING_M, COLUMNS = 50, 25
XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-'
    b'syntax-ns#"><rdf:Description xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/" '
    b'drone-dji:RelativeAltitude="+25" drone-dji:GimbalYawDegree="+0" drone-dji:GimbalRollDegree='
    b'"+0" drone-dji:GimbalPitchDegree="-90" drone-dji:FlightYawDegree="+0"/></rdf:RDF></x:xmpmeta>'
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=500)
    parser.add_argument("--people", type=int, default=20, help="in each photo")
    parser.add_argument("--overlap", action="store_true", help="show every spot in five photos")
    given = parser.parse_args()
    picture = next(Scenes(None).of(SIZE, given.people))
    with tempfile.TemporaryDirectory() as folder:
        card, out, area = Path(folder, "DCIM"), Path(folder, "out"), Path(folder, "area.json")
        card.mkdir()
        for index in range(given.photos):
            row, column = divmod(index // 5 if given.overlap else index, COLUMNS)
            _photo(card, index, picture, moved(ORIGIN, SPACING_M * column, SPACING_M * row))
        corners = [moved(ORIGIN, *at)[::-1] for at in ((0, 0), (1300, 0), (1300, 999), (0, 999))]
        area.write_text(json.dumps({"type": "Polygon", "coordinates": [corners]}))
        command = ("replay", card, "--out", out, "--area", area, "--set", "detector.threads=1")
        for name, more in (("replay", ()), ("add the same card again", ("--add",))):
            cost = run(*command, *more)
            print(f"{name}: {cost.cpu_s:.1f} s of CPU, {cost.peak_mb:.0f} MB")
        for name in ("search.sqlite", "report.html"):
            print(f"{name}: {(out / name).stat().st_size / 1e6:.1f} MB")
        _review(out)


def _review(out: Path) -> None:
    with Search(out) as search:
        _time("open and rank the finds", search.finds.ranked)
        finds, cursor = search.finds.ranked(), search.finds.changes().cursor
        view = finds[len(finds) // 2].best
        print(f"{len(finds)} finds, of {sum(len(find.views) for find in finds)} sightings")
        _time("fetch a picture", lambda: search.finds.picture(view.id, view.pictures[0].stamp_s))
        _time("give a verdict", lambda: search.finds.judge([view.id], FindVerdict.CONFIRM, ""))
        _time("read what changed", lambda: search.finds.changes(cursor))
        _time("trace the map", search.survey)
        _time("write the exports and the report", lambda: publish(search))


def _time(name: str, work: Callable[[], object]) -> None:
    started_s = time.process_time()
    work()
    print(f"{name}: {1000 * (time.process_time() - started_s):.1f} ms of CPU")


def _photo(card: Path, index: int, picture: Image, position: LatLon) -> None:
    north, east = ((degrees // 1, degrees % 1 * 60, 0.0) for degrees in position)
    exif = PIL.Image.Exif()
    exif[0x010F], exif[0x8825] = "DJI", {1: "N", 2: north, 3: "E", 4: east}
    exif[0x8769] = {0x9003: f"2026:05:04 {index // 3600:02}:{index // 60 % 60:02}:{index % 60:02}"}
    exif[0x8769][0xA405] = 28
    PIL.Image.fromarray(picture[..., ::-1]).save(card / f"{index}.jpg", exif=exif, xmp=XMP)


if __name__ == "__main__":
    main()
