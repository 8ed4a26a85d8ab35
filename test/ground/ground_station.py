"""The real ground-station process, and a browser to look at it."""

import shutil
import uuid
from contextlib import ExitStack, contextmanager, suppress

import httpx

from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.onboard.supervisor import NodeSupervisor
from test.waiting import PATIENCE_S, free_port, wait_for

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


class GroundStation(ExitStack):
    """Keeps its port across restarts, as a real one does."""

    def __init__(self, folder, *overrides, **options):
        super().__init__()
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        own = [f"fleet.journal={folder / 'station.sqlite'}", f"fleet.port={port}"]
        settings = load_settings(None, [*own, *overrides])
        self.nodes = self.enter_context(NodeSupervisor(settings, ["ground_station"], **options))
        client = httpx.Client(base_url=f"{self.url}/api", trust_env=False, timeout=PATIENCE_S)
        self.api = self.enter_context(client)

    def wait_for(self, find):
        """Watch as a page does until `find` gives something for the view."""

        def look():
            self.nodes.check()
            with suppress(httpx.TransportError):
                return find(self.api.get("view").json())

        return wait_for(look)

    def post(self, path, **fields):
        return self.api.post(path, json={"operator": "Ada", **fields}).raise_for_status().json()

    def answer(self, entry, verdict):
        seen = {report["id"]: report["revision"] for report in entry["reports"]}
        return self.post("answer", action=uuid.uuid4().hex, verdict=verdict, seen=seen)

    def kill(self):
        process = self.nodes.processes["ground_station"]
        process.kill()
        process.wait()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
