"""A recording together with the player that suits it."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart
from drone_autonomy.io.opening import ReadOptions, open_recording
from drone_autonomy.io.recording import Dropped, Item, Recording, Shot
from drone_autonomy.io.sources import Source
from drone_autonomy.io.streams.address import Stream
from drone_autonomy.reports.answers import ScriptedAnswer, read_answers
from drone_autonomy.reports.flight_replay import FlightPlayer
from drone_autonomy.reports.players import CameraPlayer, Player
from drone_autonomy.reports.step import Step

Readable = Path | Source | Stream


class UnreadableError(InputError):
    """One recording cannot be read. Others may be."""


class Playback:
    """A recording that has given its first frame. Its steps can be taken once."""

    def __init__(
        self, source: Readable, recording: Recording, player: Player, opening: deque[Item]
    ) -> None:
        self._source = source
        self.recording, self.player = recording, player
        self.is_finished = False
        self._prepared = player.prepared(self._items(opening))

    def steps(self, on_item: Callable[[Item], object] = bool) -> Iterator[Step]:
        for item in self._prepared:
            on_item(item)
            yield from self.player.play(item)
        yield from self.player.finish()
        self.is_finished = True

    def close(self) -> None:
        self._prepared.close()

    def _items(self, opening: deque[Item]) -> Iterator[Item]:
        while opening:
            yield opening.popleft()  # frees the picture
        with _reading(self._source):
            yield from self.recording.items
            if isinstance(self._source, Source):
                self._source.path.stat()  # to a decoder, a card that is pulled out only ends early


@contextmanager
def open_playback(
    source: Readable,
    settings: Settings,
    choices: ReadOptions,
    scripted: Sequence[ScriptedAnswer] | None,
) -> Iterator[Playback]:
    with ExitStack() as files:
        with _reading(source):
            recording = files.enter_context(open_recording(source, settings.geo, choices))
            opening = _up_to_the_first_frame(str(source), recording)
        settings = _suited(settings, recording, choices.fps)
        player: Player
        if isinstance(opening[-1], DecisionStart):
            player = FlightPlayer(opening[-1], settings, scripted)
        else:
            player = CameraPlayer(settings, scripted, kind=recording.kind)
        yield files.enter_context(closing(Playback(source, recording, player, opening)))


def steps_of(
    source: Path, settings: Settings, choices: ReadOptions, answers: Path | None
) -> Iterator[Step]:
    """Run a recording through the rules as `replay` does, and write nothing."""
    scripted = read_answers(answers) if answers else None
    with open_playback(source, settings, choices, scripted) as playback:
        yield from playback.steps()


@contextmanager
def _reading(source: Readable) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise UnreadableError(error) from error
    except OSError as error:
        raise UnreadableError(f"{source} cannot be read: {error.strerror}") from error


def _up_to_the_first_frame(source: str, recording: Recording) -> deque[Item]:
    opening: deque[Item] = deque()
    for item in recording.items:
        opening.append(item)
        if isinstance(item, Shot | DecisionStart):
            return opening
        if recording.kind == "flight recording" and isinstance(item, DecisionInput):
            raise InputError(f"{source} has lost its start, with the flight's settings and rules")
    causes = [item.reason for item in opening if isinstance(item, Dropped)][:1]
    camera = f" on {recording.sources['image']}" if "image" in recording.sources else ""
    why = "; ".join(causes + recording.warnings) or "it is empty"
    raise InputError(f"{source} has no usable frame{camera}: {why}")


def _suited(settings: Settings, recording: Recording, fps: float | None) -> Settings:
    """Change the defaults that suit only a live camera and a live operator."""
    decision, changes = settings.decision, dict[str, float]()
    if fps and recording.kind != "bag":  # the time between frames is as the user means it to be
        changes["stale_after_s"] = max(decision.stale_after_s, 1.5 / fps)
    if recording.kind == "photos":  # a photo that counts as searched has no alert still to come
        changes["alerts_per_minute"] = 6000
    elif recording.kind != "stream":  # however many wait, none is dropped
        changes["max_alerts"] = 100_000
    changes = {key: changes[key] for key in changes.keys() - decision.model_fields_set}
    return settings.model_copy(update={"decision": decision.model_copy(update=changes)})
