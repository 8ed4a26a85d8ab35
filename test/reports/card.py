"""A memory card with a swimmer on it, tagged as a DJI drone tags its photos."""

import csv
import math

import PIL.Image

from drone_autonomy.core.geo.earth import moved
from test import river
from test.ground.looks import HOME

HEIGHT_M, FOCAL_35MM = 25, 28


def photo(path, picture=None, east_m=0.0, north_m=0.0, taken="2026:05:04 10:00:00"):
    picture = river.clip()[0] if picture is None else picture
    latitude, longitude = moved(HOME, east_m, north_m)
    exif = PIL.Image.Exif()
    exif.update({271: "DJI", 272: "TEST"})
    exif[0x8825] = {1: "N", 2: _sexagesimal(latitude), 3: "W", 4: _sexagesimal(-longitude)}
    exif[0x8769] = {0x9003: taken, 0xA405: FOCAL_35MM}
    angles = {"GimbalYaw": 0, "FlightYaw": 0, "GimbalPitch": -90, "GimbalRoll": 0}
    tags = {f"{name}Degree": value for name, value in angles.items()}
    tags["RelativeAltitude"] = HEIGHT_M
    xmp = (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/" '
        + " ".join(f'drone-dji:{name}="{value:+.2f}"' for name, value in tags.items())
        + "/></rdf:RDF></x:xmpmeta>"
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(picture[..., ::-1]).save(path, exif=exif, xmp=xmp.encode(), quality=95)
    return path


def pixel_m(picture):
    return HEIGHT_M * 43.27 / FOCAL_35MM / math.hypot(*picture.shape[:2])


def rows(out):
    with (out / "finds.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _sexagesimal(degrees):
    return float(int(degrees)), float(int(degrees * 60 % 60)), round(degrees * 3600 % 60, 4)
