"""A live stream's newest picture, with the time that it arrived. It reconnects for ever."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from drone_autonomy.io.frame_decoder import FrameDecoder
from drone_autonomy.io.messages.images import Decoded
from drone_autonomy.io.messages.packets import picture_of
from drone_autonomy.io.newest import Newest
from drone_autonomy.io.streams.address import Stream
from drone_autonomy.io.streams.clock import StreamClock

OPEN_TIMEOUT_S = 12.0
"""Long enough for a keyframe, which some formats need before they open."""
READ_TIMEOUT_S = 3.0
KEYFRAME_TIMEOUT_S = 30.0
"""Packets that give no picture for this long may lack what only a new connection is told."""
RETRY_S = 0.5
_PROTOCOLS = "rtsp,rtsps,rtmp,rtmps,rtp,srt,udp,tcp,tls"
_OPTIONS = {
    "protocol_whitelist": _PROTOCOLS,  # a server's description must not lead to a local file
    # Start at the first packets. The default gathers five seconds of them.
    "analyzeduration": "1",
    "fpsprobesize": "0",
}
_OPTIONS_BY_SCHEME = {
    "rtsp": {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video"},
    "udp": {"overrun_nonfatal": "1", "buffer_size": str(4 << 20)},
    "rtmp": {"rtmp_live": "live", "rtmp_buffer": "0"},
}


class _Arrival(NamedTuple):
    frame: av.VideoFrame
    stamp_s: float
    fault: str


class StreamReader:
    """A thread decodes every packet, and `take` converts only the newest frame.

    No message of FFmpeg's is passed on whole, since each one ends with the URL.
    """

    def __init__(self, stream: Stream, clock: Callable[[], float] = time.time) -> None:
        self.stream = stream
        self.connected = False
        self.connections = 0
        self.damaged = 0
        self.frames: Newest[_Arrival] = Newest()
        self._clock = clock
        self._trouble = "does not answer"
        self._heard_s = time.monotonic()
        self._colours = VideoReformatter()
        self._closing = threading.Event()
        # FFmpeg cannot be woken from a read, so the process does not wait for this thread.
        self._thread = threading.Thread(target=self._keep_reading, name="stream", daemon=True)
        self._thread.start()

    @property
    def silence(self) -> str:
        """Why there is no frame, if there is none."""
        return f"the stream {self.stream} {self._trouble}"

    @property
    def is_hung(self) -> bool:
        """Whether FFmpeg has outstayed its time-outs, as a camera's kernel driver can make it."""
        return time.monotonic() - self._heard_s > 2 * OPEN_TIMEOUT_S + READ_TIMEOUT_S

    def take(self, timeout_s: float | None = None) -> Decoded | None:
        """Give the newest frame that was not given yet. None if time is up, or it was closed."""
        if (arrival := self.frames.take(timeout_s)) is None:
            return None
        return Decoded(arrival.stamp_s, picture_of(arrival.frame, self._colours), arrival.fault)

    def close(self) -> None:
        self._closing.set()
        self.frames.close()
        self._thread.join(RETRY_S)

    def _keep_reading(self) -> None:
        while not self._closing.is_set():
            self._heard_s = time.monotonic()
            try:
                with self._open() as container:
                    self._trouble = self._read(container)
            except (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError):
                self._trouble = "refuses the user name or password"
            except av.error.HTTPNotFoundError:
                self._trouble = "has nothing at that path"
            except av.error.ProtocolNotFoundError:
                self._trouble = (
                    "needs a protocol that this PyAV lacks: its wheels up to 15 have SRT"
                )
            except av.error.ExitError:
                self._trouble = "has stalled" if self.connected else "does not answer"
            except av.FFmpegError as error:
                self._trouble = f"cannot be read ({error.strerror})"
            except Exception as error:  # noqa: BLE001 - its traceback could show the password
                self._trouble = f"cannot be read ({type(error).__name__})"
            self.connected = False
            self._closing.wait(RETRY_S)

    def _open(self) -> InputContainer:
        scheme = self.stream.scheme
        options = _OPTIONS | _OPTIONS_BY_SCHEME.get(scheme.removesuffix("s"), {})
        if self.stream.name.startswith(("udp://127.0.0.1:", "udp://localhost:")):
            options["localaddr"] = "127.0.0.1"  # or FFmpeg would listen on every address
        return av.open(
            self.stream.url,
            format="v4l2" if scheme == "v4l2" else None,
            container_options=options,
            timeout=(OPEN_TIMEOUT_S, READ_TIMEOUT_S),
            metadata_errors="replace",
        )

    def _read(self, container: InputContainer) -> str:
        """Decode until the connection is of no more use, and say why it is not."""
        video = container.streams.best("video")
        if not isinstance(video, av.VideoStream) or video.codec_context is None:
            return "has no video that can be decoded"
        video.thread_type = "SLICE"  # each frame thread would hold back a frame
        decoder, clock = FrameDecoder(video.codec_context), StreamClock()
        is_timed = av.format.Flags.no_timestamps not in av.format.Flags(container.format.flags)
        self.connected, self._trouble = True, "has had no keyframe"
        self.connections += 1
        decoded_s = time.monotonic()
        for packet in container.demux(video):
            arrived_s = self._heard_s = time.monotonic()
            if self._closing.is_set() or arrived_s - decoded_s > KEYFRAME_TIMEOUT_S:
                return "has had no keyframe"
            for frame, fault in self._decode(decoder, packet):
                decoded_s, own_s = arrived_s, None
                if is_timed and frame.pts is not None and video.time_base:
                    own_s = float(frame.pts * video.time_base)
                sent_s = clock.sent_s(own_s, arrived_s)
                if clock.is_behind:
                    return "has fallen behind: its link or this computer is too slow for it"
                if sent_s is not None:
                    self.damaged += bool(fault)
                    self._trouble = "has stalled"
                    stamp_s = self._clock() - (time.monotonic() - sent_s)
                    self.frames.put(_Arrival(frame, stamp_s, fault))
        return "has ended"

    def _decode(
        self, decoder: FrameDecoder, packet: "av.Packet[av.VideoStream]"
    ) -> list[tuple[av.VideoFrame, str]]:
        try:
            return decoder.decode(packet)
        except av.FFmpegError:
            self.damaged += 1
            self._trouble = "is damaged"
            return []
