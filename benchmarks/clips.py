"""Short clips for the benchmarks, real or rendered."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.types.frames import Image
from drone_autonomy.sim.rendered import RenderedWorld
from drone_autonomy.sim.scenario import Scenario, ScenarioFigure
from drone_autonomy.sim.world import Demand

FPS = 30
CLIP_FRAMES = 30
PATCH_PX = 192
SCENE_SIZE = (1280, 720)


def pictures_of(video: Path | None, size: tuple[int, int]) -> list[Image]:
    """Return a video's first frames, or a rendered river's: there and back, so that they loop."""
    if video:
        capture = cv2.VideoCapture(str(video))
        images = [capture.read()[1] for _ in range(CLIP_FRAMES)]
    else:
        figures = {"swimmer": ScenarioFigure(kind="life_jacket", at_m=(15, 2), look=2)}
        world = RenderedWorld(Scenario(duration_s=9, route_m=((0, 0), (9, 0)), figures=figures))
        images = [world.step(Demand((0.5, 0, 0))).image for _ in range(CLIP_FRAMES)]
    pictures = [cv2.resize(image, size) for image in images]
    return pictures + pictures[-2:0:-1]


class Scenes:
    """Pictures of any size and with any number of people, cut from one clip without scaling."""

    def __init__(self, video: Path | None) -> None:
        model = PersonDetector(DetectorSettings(threads=1))

        def person_px(picture: Image) -> Any:
            return np.array(max(model.detect(picture)[1], key=lambda each: each.score).box.centre)

        pictures = pictures_of(video, SCENE_SIZE)
        self._waters = [picture[-PATCH_PX:, :PATCH_PX].copy() for picture in pictures]
        self._people, centre, size = [], person_px(pictures[0]), (PATCH_PX, PATCH_PX)
        for picture in pictures:
            centre += person_px(cv2.getRectSubPix(picture, size, centre)) - PATCH_PX / 2
            self._people.append(cv2.getRectSubPix(picture, size, centre.round() - 0.5))

    def of(self, size: tuple[int, int], people: int) -> Iterator[Image]:
        """Give a clip that loops. Its water is a corner of the original, mirrored to fill it."""
        width, height = size
        columns = max(1, math.ceil(math.sqrt(people * width / height)))
        rows = max(1, math.ceil(people / columns))
        side = min(PATCH_PX, width // columns, height // rows)
        middle = slice((PATCH_PX - side) // 2, (PATCH_PX + side) // 2)
        for water, person in zip(self._waters, self._people, strict=True):
            scene = cv2.copyMakeBorder(water, 0, height, 0, width, cv2.BORDER_REFLECT)
            for index in range(people):
                top, left = index // columns * height // rows, index % columns * width // columns
                scene[top : top + side, left : left + side] = person[middle, middle]
            yield scene[:height, :width].copy()


def packed(pictures: Iterable[Image], encoding: str) -> list[bytes]:
    """Give each picture as a camera would send it: `bgr8`, `jpeg` or `h264`."""
    if encoding == "bgr8":
        return [each.tobytes() for each in pictures]
    if encoding == "jpeg":
        return [cv2.imencode(".jpg", each)[1].tobytes() for each in pictures]
    frames = [av.VideoFrame.from_ndarray(each, "bgr24") for each in pictures]
    codec = av.CodecContext.create("libx264", "w")
    codec.width, codec.height, codec.pix_fmt = frames[0].width, frames[0].height, "yuv420p"
    codec.options = {"tune": "zerolatency", "preset": "superfast", "crf": "20"}
    return [b"".join(map(bytes, codec.encode(frame))) for frame in frames]


def encode(path: Path, pictures: list[Image], count: int, fps: int = FPS) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=fps, options={"preset": "superfast"})
        stream.height, stream.width = pictures[0].shape[:2]
        for index in range(count):
            frame = av.VideoFrame.from_ndarray(pictures[index % len(pictures)], "bgr24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
