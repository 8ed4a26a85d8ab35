"""Pages in a real browser, on a real station that the test feeds as the radio would."""

import json
import time
from dataclasses import replace

import cv2
import numpy as np

from drone_autonomy.core.tracking.pictures import take_picture
from drone_autonomy.core.types.decisions import Mode, State
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.ground.search.finds import FindView, PictureRef
from test.close_ups import RED, close_up
from test.ground.station.helpers import alert, place
from test.waiting import PATIENCE_S, wait_for

LAPTOP, TABLET, PHONE = (1366, 768), (768, 1024), (390, 844)
COUNT_SOUNDS = """
    window.sounds = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (...at) { sounds++; start.apply(this, at); };
"""


class Desk:
    """Its drones keep the station's time."""

    def __init__(self, browser, shared, link):
        self.shared, self.link, self.errors = shared, link, []
        self._context = browser.new_context(permissions=["clipboard-read"])
        self._context.set_default_timeout(PATIENCE_S * 1000)
        self._context.add_init_script(COUNT_SOUNDS)
        self._context.on("weberror", lambda error: self.errors.append(error.error.stack))
        self._context.on("request", lambda r: link in r.url or self.errors.append(r.url))

    def close(self):
        self._context.close()

    def open(self, size=LAPTOP, operator="Ada"):
        page = self._context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.add_init_script(f"localStorage.operator = {json.dumps(operator)}")
        page.goto(self.link)
        return page

    def state(self, drone="a", mode=Mode.SEARCHING, target=None, **fields):
        with self.shared.station() as station:
            station.on_state(drone, State(station.now_s, mode, target_alert=target, **fields))

    def cut(self, drone="a"):
        with self.shared.station() as station:
            station.drones[drone].heard_s -= 600

    def raises(self, number, drone="a", mode=None, **fields):
        """Raise an alert about the person `number`, and give their find's name."""
        now_s, id_ = time.time(), str(number)
        seen = {
            "place": place(40 * number, seen_s=now_s),
            "pictures": (close_up(RED, stamp_s=now_s),),
        }
        raised = replace(alert(id_, raised_s=now_s, updated_s=now_s, **seen), **fields)
        with self.shared.station() as station:
            if mode or drone not in station.drones:
                self.state(drone, mode or Mode.SEARCHING, mode and id_)
            station.on_alert(drone, raised)
            return station.entry_of(f"{drone}#{id_}").id

    def statuses(self):
        return {find.name: find.status.value for find in self.shared.search.finds.ranked()}

    def sent(self):
        """Give what the drones would hear once the time for Undo is over."""
        with self.shared.station() as station:
            later_s = station.now_s + station.settings.undo_s
            due = [r for name in station.drones for r in station.outbox.due(later_s, name)]
        return [(reply.alert, reply.verdict.value) for reply in due]


def press(page, key, button):
    """Press a key once its button is awake."""
    page.locator(f"#{button}:enabled").wait_for()
    page.keyboard.press(key)


def natural_width(page, selector):
    return wait_for(lambda: page.locator(selector).first.evaluate("image => image.naturalWidth"))


def add_photo(search, path, score, east_m, size=(1600, 1200)):
    """Save a photo of one figure and record it as `replay` does. Gives the find's name."""
    image, box = np.full((size[1], size[0], 3), (60, 110, 70), np.uint8), Box(300, 200, 20, 40)
    cv2.rectangle(image, box, RED, cv2.FILLED)
    cv2.imwrite(str(path), image)
    shown = {
        "pictures": (PictureRef(0.0, box),),
        "size": size,
        "place": place(east_m),
        "epoch": None,
    }
    view = FindView(path.name, str(path), score, 0.0, 0.0, **shown)
    return search.finds.add([view], {view.id: [take_picture(image, box, 0.0)]})[0].name
