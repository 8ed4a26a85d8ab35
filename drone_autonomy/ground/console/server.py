"""Serves the console from a thread, beside whatever feeds the station."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

import uvicorn

from drone_autonomy.core.errors import InputError
from drone_autonomy.ground.console.access import Access
from drone_autonomy.ground.console.app import create_app
from drone_autonomy.ground.console.search_map import RenderReport
from drone_autonomy.ground.station.shared import SharedStation

STOP_WITHIN_S = 1


@contextmanager
def serving(
    shared: SharedStation, access: Access, port: int, report: RenderReport | None = None
) -> Iterator[str]:
    """Serve while the block runs, and give the link that opens the page."""
    app = create_app(shared, access, report)
    is_ipv6 = ":" in access.host
    try:
        listener = socket.create_server(
            (access.host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET
        )
    except OSError as error:
        raise InputError(f"the console cannot listen on {access.host}:{port}: {error}") from error
    # Connections inherit this. Without it each reply waits 40 ms for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=STOP_WITHIN_S,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    host = f"[{access.host}]" if is_ipv6 else access.host
    host = socket.gethostname() if access.host in ("0.0.0.0", "::") else host
    query = f"?{urlencode({'token': access.token})}" if access.token else ""
    with listener:
        thread.start()
        try:
            yield f"http://{host}:{listener.getsockname()[1]}/{query}"
        finally:
            server.should_exit = True
            thread.join(STOP_WITHIN_S)
