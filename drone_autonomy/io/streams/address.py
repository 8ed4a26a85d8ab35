"""The address of a live camera, which may hold a password and so is never printed whole."""

import re
from dataclasses import dataclass

from drone_autonomy.core.errors import InputError

SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "srt", "udp")
_DEVICES = ("/dev/video", "/dev/v4l/")
_URL = re.compile(
    r"(?P<scheme>\w+)://(?:[^/?#]*@)?(?P<host>(?:[\w.-]*|\[[\w:.%]+\])(?::\d+)?)(?P<rest>[/?].*)?"
)
_LIKE_A_URL = re.compile(r"[^/]*\w\w:/|[^/]*(?://)?[^/]*:.*@")


@dataclass(frozen=True, repr=False)
class Stream:
    """A network stream or a V4L2 device. As text it is only the scheme, host and port.

    Cameras take their secrets in the user part, the path and the query alike.
    """

    url: str
    """For FFmpeg alone."""
    scheme: str
    name: str

    @classmethod
    def parse(cls, text: str) -> "Stream":
        text = text.strip()
        if text.startswith(_DEVICES):
            return cls(text, "v4l2", text)
        parts = _URL.fullmatch(text)
        if parts is None or (scheme := parts["scheme"].lower()) not in SCHEMES:
            raise InputError(
                "a stream's address is SCHEME://USER:PASSWORD@HOST:PORT/PATH, with the scheme "
                f"{', '.join(SCHEMES)}; in a password, write / as %2F, ? as %3F and # as %23"
            )
        # An @ further on may end a password with a slash in it, whose start looks like the host.
        host = "..." if "@" in (parts["rest"] or "") else parts["host"]
        return cls(scheme + text[len(scheme) :], scheme, f"{scheme}://{host}")

    def __repr__(self) -> str:
        return self.name


def is_stream(text: str) -> bool:
    """Tell an address, even a mistyped one, from a path or a topic, which errors may repeat."""
    return text.startswith(_DEVICES) or bool(_LIKE_A_URL.match(text))
