"""Who may use the console. A page on any website can send requests to a laptop's own ports."""

import ipaddress
import secrets
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from drone_autonomy.core.errors import InputError

TOKEN_VARIABLE = "DRONE_AUTONOMY_TOKEN"
COOKIE = "drone_autonomy_token"
SHORTEST_TOKEN = 16
LARGEST_BODY_BYTES = 64_000
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
    "frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    """The address that the console listens on, and the token that it asks for, if any."""

    host: str
    token: str

    @classmethod
    def to(cls, host: str, token: str = "") -> "Access":
        """Make up a token where the address needs one and none is given."""
        if token and len(token) < SHORTEST_TOKEN:
            raise InputError(f"{TOKEN_VARIABLE} must have at least {SHORTEST_TOKEN} characters")
        return cls(host, token or ("" if _is_loopback(host) else secrets.token_urlsafe(16)))

    async def guard(self, request: Request, proceed: RequestResponseEndpoint) -> Response:
        response = self._refusal(request) or await proceed(request)
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        if not self._is_own_name(headers.get("host", "")):
            return PlainTextResponse("Open the console by its own address.", 421)
        if _from_another_origin(request):
            return PlainTextResponse("Requests from another origin are refused.", 403)
        if "transfer-encoding" in headers or (
            int(headers.get("content-length", 0)) > LARGEST_BODY_BYTES
        ):
            return PlainTextResponse(f"State a length of {LARGEST_BODY_BYTES} bytes or less.", 413)
        if not self.token:
            return None
        if self._is_token(request.query_params.get("token", "")):
            welcome = RedirectResponse("/", 303)  # takes the token off the screen
            welcome.set_cookie(COOKIE, self.token, httponly=True, samesite="lax")
            return welcome
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(request.cookies.get(COOKIE, "")) or self._is_token(bearer):
            return None
        return PlainTextResponse("Open the link, with its token, that the console printed.", 401)

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(), self.token.encode())

    def _is_own_name(self, host_header: str) -> bool:
        """Refuse any other name, since its owner could point it at this machine."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        if _is_loopback(self.host):
            return _is_loopback(name)
        own = socket.gethostname().lower()
        return bool(_address(name)) or name in ("localhost", self.host.lower(), own, f"{own}.local")


def _from_another_origin(request: Request) -> bool:
    if origin := request.headers.get("origin"):
        return origin != f"http://{request.headers['host']}"
    # Browsers name no origin when a page embeds an address. A link to the front page is harmless.
    embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return embedded and request.url.path != "/"


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
