"""Recordings of every kind and size, made from one clip, for `wide.py` to replay."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.transform import from_bounds

from benchmarks.clips import FPS, Scenes, encode, packed
from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.io.bags.writer import BagWriter
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.bags import ROSBAGS
from drone_autonomy.io.messages.convert import to_message
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart
from drone_autonomy.io.messages.topics import Topic

START_S = 1_800_000_000
SMALL = (320, 240)
TELEMETRY_HZ = 25
SLOW_FPS = 2
LAUNCH = LatLon(41.67, -86.25)
SWIMMER_PERIOD_S, SWIMMER_S = 30, 3


def photos(scenes: Scenes, path: Path, size: tuple[int, int], count: int, people: int) -> None:
    path.mkdir()
    jpeg = packed([next(scenes.of(size, people))], "jpeg")[0]
    for index in range(count):
        (path / f"{index}.jpg").write_bytes(jpeg)


def video(scenes: Scenes, path: Path, size: tuple[int, int], count: int, people: int) -> None:
    encode(path, list(islice(scenes.of(size, people), count)), count)


def placed_video(scenes: Scenes, path: Path, minutes: float) -> None:
    """Write a small, slow video with a DJI's subtitles, so that what grows with time shows."""
    swimmer, water = (cycle(scenes.of(SMALL, count)) for count in (1, 0))
    times_s = list(_times_s(minutes, SLOW_FPS))
    pictures = [next(swimmer if _shows_swimmer(time_s) else water) for time_s in times_s]
    path.mkdir()
    encode(path / "DJI_0001.MP4", pictures, len(pictures), SLOW_FPS)
    with (path / "DJI_0001.SRT").open("w") as file:
        for number, time_s in enumerate(times_s, 1):
            moment = f"0{timedelta(seconds=int(time_s))},{int(time_s % 1 * 1000):03}"
            latitude, longitude = _pose(time_s).position
            file.write(
                f"{number}\n{moment} --> {moment}\n[focal_len: 40.0] [latitude: {latitude:.6f}] "
                f"[longitude: {longitude:.6f}] [rel_alt: 30.0] "
                "[gb_yaw: 0.0 gb_pitch: -90.0 gb_roll: 0.0]\n\n"
            )


def terrain(_: Scenes, path: Path, side_m: int, cell_m: int) -> None:
    """Write hills round the launch point, and beside them one segment that holds them all."""
    south_west, north_east = (moved(LAUNCH, at_m, at_m) for at_m in (-side_m / 2, side_m / 2))
    (south, west), (north, east), cells = south_west, north_east, side_m // cell_m
    waves = np.sin(np.linspace(-side_m, side_m, cells, dtype=np.float32) / 900)
    place = {"crs": "EPSG:4326", "transform": from_bounds(west, south, east, north, cells, cells)}
    with rasterio.open(path, "w", "GTiff", cells, cells, 1, dtype="float32", **place) as file:
        file.write(200 + 8 * np.outer(waves, waves), 1)
    ring = [(west, south), (east, south), (east, north), (west, north)]
    path.with_suffix(".json").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))


def camera_bag(scenes: Scenes, path: Path, size: tuple[int, int], encoding: str) -> None:
    width, height = size
    shape = {"width": width, "height": height, "step": 3 * width, "is_bigendian": 0}
    topic = topics.IMAGE if encoding == "bgr8" else topics.IMAGE_COMPRESSED
    fields = shape | {"encoding": encoding} if encoding == "bgr8" else {"format": encoding}
    with BagWriter(path) as bag:
        for index, data in enumerate(packed(scenes.of(size, 1), encoding)):
            _write(bag, topic, index / FPS, data=ROSBAGS.octets(data), **fields)


def long_bag(scenes: Scenes, path: Path, minutes: float) -> None:
    """Write a small JPEG each half second, with telemetry at an autopilot's rate."""
    swimmer, water = (cycle(packed(scenes.of(SMALL, count), "jpeg")) for count in (1, 0))
    camera, kinds = camera_from_fov(*SMALL, 50), ROSBAGS.message_class
    (fx, fy), (cx, cy) = camera.focal_px, camera.centre_px
    lens = {"width": SMALL[0], "height": SMALL[1], "k": np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1])}
    lens |= {"distortion_model": "", "d": np.zeros(0), "r": np.zeros(9), "p": np.zeros(12)}
    lens |= {"binning_x": 0, "binning_y": 0}
    lens["roi"] = kinds("sensor_msgs/msg/RegionOfInterest")(0, 0, 0, 0, do_rectify=False)
    fix = {"status": kinds("sensor_msgs/msg/NavSatStatus")(0, 1), "altitude": 0.0}
    fix |= {"position_covariance": np.zeros(9), "position_covariance_type": 0}
    beam = {"radiation_type": 0, "field_of_view": 0, "min_range": 0, "max_range": 99, "variance": 0}
    with BagWriter(path) as bag:
        _write(bag, topics.CAMERA_INFO, 0, **lens)
        for index, time_s in enumerate(_times_s(minutes, TELEMETRY_HZ)):
            pose = _pose(time_s)
            latitude, longitude = pose.position
            _write(bag, topics.FIX, time_s, latitude=latitude, longitude=longitude, **fix)
            _write(bag, topics.GIMBAL, time_s, quaternion=to_message(pose.camera_enu, ROSBAGS))
            _write(bag, topics.HEIGHT_AGL, time_s, range=pose.height_agl_m, **beam)
            if index % (TELEMETRY_HZ // 2) == 0:
                jpeg = ROSBAGS.octets(next(swimmer if _shows_swimmer(time_s) else water))
                _write(bag, topics.IMAGE_COMPRESSED, time_s, format="jpeg", data=jpeg)


def flight_recording(scenes: Scenes, path: Path, minutes: float) -> None:
    """Record what the rules make of a flight at 30 frames a second. Two frames stand for all."""
    settings, camera = Settings(), camera_from_fov(*SMALL, 50)
    water, swimmer = (
        Perception(settings).observe_photo(
            Frame(0, next(scenes.of(SMALL, count)), camera, _pose(0))
        )
        for count in (0, 1)
    )
    decider = Decider(settings.decision)
    start = DecisionStart(START_S, "", settings.model_dump_json(), decider.rules.text)
    with BagWriter(path) as bag:
        bag.write(topics.DECISION_START, START_S, start)
        for time_s in _times_s(minutes, FPS):
            now_s, pose = START_S + time_s, _pose(time_s)
            seen = swimmer if _shows_swimmer(time_s) else water
            sightings = tuple(
                replace(
                    each,
                    id=int(time_s // SWIMMER_PERIOD_S),
                    last_seen_s=now_s,
                    place=replace(each.place, position=pose.position),
                    picture=None if time_s % 1 else each.picture,
                )
                for each in seen.sightings[:1]
            )
            seen = replace(seen, stamp_s=now_s, pose=pose, sightings=sightings)
            bag.write(topics.DECISION_INPUTS, now_s, DecisionInput.of(now_s, seen))
            for decision in decider.step(now_s, seen).decisions:
                bag.write(topics.DECISIONS, now_s, decision)


def _times_s(minutes: float, rate_hz: int) -> Iterator[float]:
    return (index / rate_hz for index in range(round(60 * minutes * rate_hz)))


def _shows_swimmer(time_s: float) -> bool:
    return time_s % SWIMMER_PERIOD_S < SWIMMER_S


def _pose(time_s: float) -> Pose:
    """Mow lanes of 600 m, 20 m apart, at 5 m/s and 30 m up."""
    lane, along_m = divmod(5 * time_s, 600)
    position = moved(LAUNCH, 20 * lane, 600 - along_m if lane % 2 else along_m)
    return Pose(position, 30.0, from_compass(np.pi * lane, -np.pi / 2))


def _write(bag: BagWriter, topic: Topic, time_s: float, **fields: Any) -> None:
    message = ROSBAGS.message_class(topic.type)(header=ROSBAGS.header(START_S + time_s), **fields)
    bag.write(topic, START_S + time_s, message)
