"""A reviewed search as labels: the surroundings of each find that was confirmed or rejected."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.ground.search.finds import FindVerdict, FindView
from drone_autonomy.ground.search.record import Search, is_search
from drone_autonomy.lab.adapting.footage import Footage, save_jpeg
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.tiles import SIDE
from drone_autonomy.lab.training.trials import grouped

_JUDGED = FindVerdict.CONFIRM, FindVerdict.REJECT
_Mark = tuple[Box, FindVerdict | None]


def reviewed_images(folder: Path, settings: Settings, scratch: Path) -> list[LabelledImage]:
    """Cut a tile from the original round each verdict. The rest may hold someone who was missed."""
    if not is_search(folder):
        raise InputError(f"{folder} is not a search: give the folder that `replay` wrote")
    with Search(folder, settings) as search:
        views = [view for find in search.finds.ranked() for view in find.views]
    boxed = [view for view in views if view.pictures and view.pictures[0].box]
    images: list[LabelledImage] = []
    for source, own in grouped(boxed, lambda view: view.source).items():
        if any(view.verdict in _JUDGED for view in own) and Path(source).exists():
            for image, marks in _marked_frames(Footage(Path(source), settings), own):
                for box in (box for box, verdict in marks if verdict in _JUDGED):
                    images.append(_tile(image, box, marks, scratch / f"find {len(images)}.jpg"))
    if not images:
        raise InputError(
            f"{folder} has no confirmed or rejected find whose original is still there"
        )
    return images


def _marked_frames(
    footage: Footage, views: Sequence[FindView]
) -> Iterator[tuple[Image, list[_Mark]]]:
    """Yield each frame that a view's best picture shows, if all who may be in it have a box."""
    for shot in footage.shots():
        stamp_s = shot.frame.stamp_s
        present = [
            view
            for view in views
            if view.is_photo or view.first_seen_s <= stamp_s <= view.last_seen_s
        ]
        shown = [v for v in present if v.is_photo or abs(v.pictures[0].stamp_s - stamp_s) < 1e-3]
        if all(view in shown or view.verdict is FindVerdict.REJECT for view in present):
            boxes = ((view.pictures[0].box, view.verdict) for view in shown)
            yield shot.frame.image, [(box, verdict) for box, verdict in boxes if box]


def _tile(image: Image, centre: Box, marks: Sequence[_Mark], path: Path) -> LabelledImage:
    spare = np.maximum(np.subtract(image.shape[1::-1], SIDE), 0)
    left, top = np.clip(np.subtract(centre.centre, SIDE / 2), 0, spare).astype(int).tolist()
    moved = [(Box(box.left - left, box.top - top, *box[2:]), verdict) for box, verdict in marks]
    inside = [
        (box, verdict)
        for box, verdict in moved
        if -box.width < box.left < SIDE and -box.height < box.top < SIDE
    ]
    return LabelledImage(
        save_jpeg(image[top : top + SIDE, left : left + SIDE], path),
        people=tuple(box for box, verdict in inside if verdict is FindVerdict.CONFIRM),
        ignored=tuple(box for box, verdict in inside if verdict not in _JUDGED),
    )
