"""A real RTSP, RTMP and SRT server on loopback, and a camera that sends to it."""

import json
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from fractions import Fraction
from itertools import count
from pathlib import Path

import av
import numpy as np

from test.waiting import free_port, wait_for

MEDIAMTX = shutil.which("mediamtx", path=Path(__file__).parents[3] / ".tools/mediamtx/bin")
MEDIAMTX = MEDIAMTX or shutil.which("mediamtx")
USER, PASSWORD = "sam", "hunter2-secret"
BITS, BIT_PX = 12, 16


class Server(ExitStack):
    """Anyone may publish, and only USER may read."""

    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self.rtsp, self.rtmp = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.srt = f"127.0.0.1:{free_port()}"
        config = {
            **dict.fromkeys(["api", "metrics", "pprof", "playback", "hls", "webrtc"], False),
            "logLevel": "error",
            "rtspTransports": ["tcp"],
            "rtspAddress": self.rtsp,
            "rtmpAddress": self.rtmp,
            "srtAddress": self.srt,
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": USER, "pass": PASSWORD, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        (folder / "mediamtx.yml").write_text(json.dumps(config))
        self.start()
        self.callback(self.kill)

    def start(self):
        self.process = subprocess.Popen([MEDIAMTX, "mediamtx.yml"], cwd=self._folder)
        wait_for(self._listens)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def url(self, scheme="rtsp", path="main", password=PASSWORD):
        return {
            "rtsp": f"rtsp://{USER}:{password}@{self.rtsp}/{path}",
            "rtmp": f"rtmp://{self.rtmp}/{path}?user={USER}&pass={password}",
            "srt": f"srt://{self.srt}?streamid=read:{path}:{USER}:{password}",
        }[scheme]

    def camera(self, path="main", **options):
        return self.enter_context(Sender(f"rtsp://{self.rtsp}/{path}", "rtsp", **options))

    def _listens(self):
        assert self.process.poll() is None, "mediamtx did not start"
        host, port = self.rtmp.split(":")
        with socket.socket() as each:
            return each.connect_ex((host, int(port))) == 0


def numbered(index, picture):
    """Write a number into the top left corner, as black and white squares."""
    picture = picture.copy()
    bits = (index >> np.arange(BITS)) & 1
    picture[:BIT_PX, : BITS * BIT_PX] = np.repeat(bits * 255, BIT_PX)[:, None]
    return picture


def number_of(picture):
    bits = picture[BIT_PX // 2, BIT_PX // 2 : BITS * BIT_PX : BIT_PX, 0] > 127
    return int(bits @ (1 << np.arange(BITS)))


class Sender:
    """Encodes numbered pictures in real time, and connects again when the server is back."""

    def __init__(self, url, container, pictures=None, fps=10, codec="libx264", sound=False):
        self.sent_s = {}
        """When each frame had been encoded."""
        self.paused, self._sound = False, sound
        self.lose = lambda _index: False
        self._target, self._fps, self._codec = (url, "w", container), fps, codec
        self._pictures = pictures or [np.full((96, 192, 3), 90, np.uint8)]
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def _run(self):
        indexes = count()
        options = {"rtsp_transport": "tcp", "flush_packets": "1", "max_delay": "0"}
        while not self._stop.wait(0.1):
            with suppress(av.FFmpegError), av.open(*self._target, options=options) as output:
                self._send(output, indexes)

    def _send(self, output, indexes):
        options = {"preset": "ultrafast", "tune": "zerolatency", "g": str(self._fps), "crf": "20"}
        options |= {"threads": "1", "x265-params": "log-level=none:pools=none:open-gop=0"}
        audio = output.add_stream("aac", 48_000, layout="mono") if self._sound else None
        video = output.add_stream(self._codec, self._fps, options)
        video.height, video.width = self._pictures[0].shape[:2]
        video.codec_context.time_base = Fraction(1, self._fps)
        started_s, step = time.monotonic(), -1
        while not self._stop.wait(started_s + (step + 1) / self._fps - time.monotonic()):
            step = max(step + 1, int((time.monotonic() - started_s) * self._fps))
            if self.paused:
                continue
            if audio:
                silence = np.zeros((1, 48_000 // self._fps), np.float32)
                samples = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
                samples.rate, samples.pts = 48_000, step * silence.size
                output.mux(audio.encode(samples))
            index = next(indexes)
            picture = numbered(index, self._pictures[index % len(self._pictures)])
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts = step
            packets = video.encode(frame)
            self.sent_s[index % 2**BITS] = time.time()
            if not self.lose(index):
                output.mux(packets)
