"""The flight recorder: a size-capped bag that never delays a decision, and never stops one."""

import queue
import shutil
import threading
import time
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from drone_autonomy.core.settings.recorder import RecorderSettings
from drone_autonomy.io.bags.writer import BagWriter
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.records import DecisionStart
from drone_autonomy.io.messages.topics import Topic

SYNC_PERIOD_S = 1.0
"""The most that a power cut can take."""
FRAME_SHARE = 0.8
"""Camera frames stop at this share of the cap, to leave room for what decisions rest on."""
BACKLOG = 3000
RESERVE_BYTES = 100_000_000
"""Left free on the disk, for the journal of alerts."""
FRAMES_RESERVE_BYTES = 1_000_000_000
"""Camera frames stop with this much left, which holds hours of what decisions rest on."""
_LEAST_STEP_S = 1e-6


class Recorder:
    """Writes one flight into a new bag under `flights`, on a thread of its own.

    Once anything is lost it stops for good, since a recording with a hole would replay wrongly.
    It never deletes a flight, which may be a search's only record.
    """

    def __init__(self, flights: Path, settings: RecorderSettings, start: DecisionStart) -> None:
        started = datetime.now(timezone.utc)
        self.folder = flights / f"{started:%Y-%m-%dT%H-%M-%SZ}_{start.flight}"
        self.fault = ""
        """Why recording has stopped."""
        self.warning = ""
        """Why camera frames are no longer kept."""
        self._cap_bytes = settings.max_size_mb * 1e6
        self._backlog: queue.SimpleQueue[tuple[Topic, float, Any] | None] = queue.SimpleQueue()
        self._epoch_s = started.timestamp() - time.monotonic()
        self._logged_s = 0.0
        self.record(topics.DECISION_START, start)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def record(self, topic: Topic, content: Any) -> None:
        """Queue a value or a serialised message. Log times only rise, whatever the clock does."""
        if self._backlog.qsize() >= BACKLOG:
            self.fault = f"the disk of {self.folder} is too slow"
        if self.fault or (topic is topics.IMAGE_COMPRESSED and self.warning):
            return
        self._logged_s = max(self._epoch_s + time.monotonic(), self._logged_s + _LEAST_STEP_S)
        self._backlog.put((topic, self._logged_s, content))

    def close(self) -> None:
        self._backlog.put(None)
        self._thread.join()

    def _run(self) -> None:
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with BagWriter(self.folder) as bag:
                more = True
                while more:
                    more = self._write_for_a_while(bag)
                    bag.sync()
                    self._check_room(bag.size_bytes)
        except Exception as error:  # noqa: BLE001 - whatever ends this thread must be reported
            self.fault = f"cannot write {self.folder}: {error}"

    def _write_for_a_while(self, bag: BagWriter) -> bool:
        """Write until the next sync is due, and say whether there may be more."""
        due_s = time.monotonic() + SYNC_PERIOD_S
        while (left_s := due_s - time.monotonic()) > 0:
            try:
                entry = self._backlog.get(timeout=left_s)
            except queue.Empty:
                break
            if entry is None:
                return False
            bag.write(*entry)
        return not (self.fault and self._backlog.empty())

    def _check_room(self, size_bytes: int) -> None:
        flights = self.folder.parent
        free_bytes = shutil.disk_usage(flights).free
        if free_bytes < FRAMES_RESERVE_BYTES:
            self.warning = f"frames are not kept: move old flights off {flights} to free its disk"
        elif size_bytes >= FRAME_SHARE * self._cap_bytes:
            self.warning = f"frames are not kept: {self.folder} is near recorder.max_size_mb"
        else:
            self.warning = ""
        if size_bytes >= self._cap_bytes:
            self.fault = f"{self.folder} has reached recorder.max_size_mb"
        elif free_bytes < RESERVE_BYTES:
            self.fault = f"the disk is nearly full: move old flights off {flights}"
