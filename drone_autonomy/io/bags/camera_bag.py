"""A bag's camera and telemetry as frames."""

from collections import deque
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.decisions import Tick
from drone_autonomy.io.bags.bag import CAMERA_TYPES, Bag, MessageError
from drone_autonomy.io.bags.storage import RawMessage
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import NS_PER_S, from_message
from drone_autonomy.io.messages.images import Decoded, ImageDecoder, stamp_of
from drone_autonomy.io.messages.records import DecisionInput
from drone_autonomy.io.messages.sensors import SENSOR_TOPICS, Sensors
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.recording import Dropped, Item, Recording, Shot
from drone_autonomy.io.stamps import TimestampFixer

_ORDERS = (topics.AUTHORITY, topics.SUPERVISION)
_INPUTS = {topic.name: topic for topic in (*SENSOR_TOPICS, *_ORDERS)}
# Telemetry is read this far ahead of the frames, so that it can be interpolated to their stamps.
_LOOK_AHEAD_NS = NS_PER_S // 5
_MOST_HELD = 16


def read_camera_bag(
    bag: Bag, geo: GeoSettings, topic: str | None, remap: Mapping[str, str]
) -> Recording:
    """Read one camera. `remap` names the bag's topic for an input, such as `fix`."""
    camera = bag.camera(topic)
    inputs = _find_inputs(bag, camera, remap)
    sources = {"image": camera} | {role.name: name for name, role in inputs.items()}
    items = _Reader(bag, camera, inputs, geo).items()
    return Recording("bag", items, bag.channels[camera].messages, bag.warnings, sources)


def _find_inputs(bag: Bag, camera: str, remap: Mapping[str, str]) -> dict[str, Topic]:
    if unknown := remap.keys() - _INPUTS.keys():
        raise InputError(f"--remap knows {', '.join(_INPUTS)}; not {', '.join(sorted(unknown))}")
    found = {}
    for role in _INPUTS.values():
        typed = [name for name, kind in bag.topics.items() if kind == role.type]
        if role.name in remap:
            name = next((n for n in typed if n.strip("/") == remap[role.name].strip("/")), None)
            if name is None:
                raise InputError(f"{bag.path} has no {role.type} on {remap[role.name]}")
        else:
            name = _likeliest(bag, camera, role, typed)
        if name:
            found[name] = role
        elif typed:
            bag.warnings.append(
                f"no {role.name} was used; if it is {' or '.join(typed)}, "
                f"add --remap {role.name}=TOPIC"
            )
    return found


def _likeliest(bag: Bag, camera: str, role: Topic, typed: list[str]) -> str | None:
    """Take the topic of the right name in the camera's namespace, or in one above it.

    The type alone proves too little: a Range may look ahead, and an Imu may be a camera's own.
    Only a fix can be nothing else, unless it is another drone's.
    """
    named = [name for name in typed if name.rpartition("/")[2] == role.name]
    if above := [name for name in named if camera.startswith(name.removesuffix(role.name))]:
        return max(above, key=len)
    lone = typed if role is topics.FIX else named
    others = {_root(name) for name, kind in bag.topics.items() if kind in CAMERA_TYPES}
    if len(lone) == 1 and role is not topics.CAMERA_INFO:
        return None if _root(lone[0]) in others - {_root(camera)} else lone[0]
    return None


def _root(name: str) -> str:
    return name.strip("/").partition("/")[0]


class _Reader:
    def __init__(self, bag: Bag, camera: str, inputs: dict[str, Topic], geo: GeoSettings) -> None:
        self._bag = bag
        self._camera = camera
        self._inputs = inputs
        self._sensors = Sensors(geo)
        self._decoder = ImageDecoder(camera)
        first = self._first_stamp()
        self._unstamped = first is None
        self._stamps = TimestampFixer(*first or ())
        self._told_early = self._damaged = 0
        self._ended_s = 0.0

    def items(self) -> Generator[Item, None, None]:
        for raw in self._after_telemetry():
            arrived_s = raw.time_ns / NS_PER_S
            if raw.topic == self._camera:
                yield from self._picture(raw, arrived_s)
            else:
                yield from self._order(raw, arrived_s)
        with suppress(InputError):
            yield from self._shots(self._decoder.drain(), self._stamps.arrived_s)
        yield from self._before_keyframe()
        # A bag that goes on without pictures shows that the camera failed in flight.
        if self._ended_s - self._stamps.arrived_s > _LOOK_AHEAD_NS / NS_PER_S:
            yield DecisionInput.of(self._stamps.clock_at(self._ended_s), Tick())
        if self._damaged:
            self._bag.warn(f"damaged frames that were searched but not trusted: {self._damaged}")
        if self._unstamped or self._stamps.mended:
            self._bag.warnings.append(
                "some stamps were zero, repeated or out of order; "
                "those frames were timed by their arrival"
            )

    def _first_stamp(self) -> tuple[float, float] | None:
        """See how the camera's clock relates to the recorder's, before the first frame is due."""
        with closing(self._bag.messages([self._camera])) as messages:
            for raw in islice((raw for raw in messages if not raw.suspect), 2):
                with suppress(MessageError):
                    if stamp_s := stamp_of(self._bag.deserialize(raw)):
                        return stamp_s, raw.time_ns / NS_PER_S
        return None

    def _after_telemetry(self) -> Iterator[RawMessage]:
        """Feed the sensors, and give the other messages a moment later."""
        held: deque[RawMessage] = deque()
        for raw in self._bag.messages([self._camera, *self._inputs]):
            while held and (
                abs(raw.time_ns - held[0].time_ns) > _LOOK_AHEAD_NS or len(held) > _MOST_HELD
            ):
                yield held.popleft()
            self._ended_s = raw.time_ns / NS_PER_S
            role = self._inputs.get(raw.topic)
            if role not in SENSOR_TOPICS:
                held.append(raw)
                continue
            try:
                arrived_s = self._stamps.clock_at(self._ended_s)
                self._sensors.add(role, self._bag.deserialize(raw), arrived_s)
            except MessageError as error:
                self._bag.warn(f"{raw.topic}: {error}")
        yield from held

    def _picture(self, raw: RawMessage, arrived_s: float) -> Iterator[Shot | Dropped]:
        try:
            pictures = self._decoder.decode(self._bag.deserialize(raw))
        except InputError as error:
            yield Dropped(str(error))
            return
        if raw.suspect:
            pictures = [picture._replace(fault="the recording is damaged") for picture in pictures]
        yield from self._shots(pictures, arrived_s)

    def _shots(self, pictures: list[Decoded], arrived_s: float) -> Iterator[Shot | Dropped]:
        for own_stamp_s, image, fault in pictures:
            yield from self._before_keyframe()
            stamp_s = own_stamp_s or (arrived_s if self._unstamped else 0.0)
            frame = self._sensors.frame(self._stamps.mend(stamp_s, arrived_s), image)
            self._damaged += bool(fault)
            yield Shot(replace(frame, fault=fault))

    def _before_keyframe(self) -> list[Dropped]:
        """Tell, once, of the frames that came before a video's first whole picture."""
        told, self._told_early = self._told_early, self._decoder.before_keyframe
        return [Dropped("the video had no keyframe yet")] * (self._told_early - told)

    def _order(self, raw: RawMessage, arrived_s: float) -> Iterator[DecisionInput]:
        try:
            order = from_message(self._bag.deserialize(raw), self._inputs[raw.topic].value)
        except MessageError as error:
            self._bag.warn(f"{raw.topic}: {error}")
        else:
            yield DecisionInput.of(self._stamps.clock_at(arrived_s), order)
