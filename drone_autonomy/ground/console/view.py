"""All that one page shows. Its size is bounded, however many finds the search has."""

from contextlib import suppress
from itertools import chain, islice, takewhile
from urllib.parse import urlencode

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.decisions import Mode, Priority
from drone_autonomy.ground.console.cards import Json, card, row
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.lists import Entry, ListName
from drone_autonomy.ground.station.records import Reply, ReplyStatus
from drone_autonomy.ground.station.station import Station
from drone_autonomy.ground.station.supervision import over_budget

PAGE_ROWS = 50
MARKS_A_LIST = 150
ANSWERS_SHOWN = 30
CONDITIONS = ("snow", "rain", "fog", "glare", "low_light")


def view(
    station: Station, listed: ListName = ListName.OPEN, chosen: str = "", page: int | None = None
) -> Json:
    """Give one page of a list, and the chosen card. With no page, give the one that holds it."""
    lists, queue = station.lists(), station.queue()
    entries = lists[listed]
    entry = _entry(station, chosen) or next(filter(_opens_by_itself, entries), None)
    pages = max(-(-len(entries) // PAGE_ROWS), 1)
    if page is None:
        page = lists.index(listed, entry) // PAGE_ROWS if entry and listed in entry.lists else 0
    page = min(page, pages - 1)
    first = page * PAGE_ROWS
    urgent = next((each for each in queue[:1] if _is_urgent(each)), None)
    lapses_s = station.orders.lapses_s
    return {
        "version": station.version,
        "search": {"id": station.search.id, "name": station.search.name},
        "fault": station.fault,
        "alarms": station.alarms,
        "waiting": len(queue),
        "counts": {name.value: len(lists[name]) for name in ListName},
        "page": {"index": page, "count": pages},
        "queue": [row(station, each) for each in entries[first : first + PAGE_ROWS]],
        "urgent": urgent and row(station, urgent),
        "card": entry and card(station, entry) | _neighbours(station, listed, entry),
        "drones": [_drone(station, drone) for _, drone in sorted(station.drones.items())],
        "marks": _marks(station, entry),
        "answers": [
            _answer(station, reply)
            for reply in islice(reversed(station.outbox.replies.values()), ANSWERS_SHOWN)
        ],
        "conditions": {
            name: lapses_s[name] - station.now_s if name in lapses_s else None
            for name in CONDITIONS
        },
        "description": {"text": station.description.text, "reading": station.description.reading},
    }


def _entry(station: Station, id_: str) -> Entry | None:
    """Find an entry, though its find has been merged into another since."""
    entries = station.lists().entries
    if not id_ or id_ in entries:
        return entries.get(id_)
    with suppress(InputError):
        return station.entry_of(id_) or entries.get(station.search.finds.named(id_).name)
    return None


def _is_urgent(entry: Entry) -> bool:
    return bool(entry.waiting) or entry.priority is Priority.HIGH


def _opens_by_itself(entry: Entry) -> bool:
    """Keep a mere notice off the card, which is never swapped and which a person will need."""
    return entry.find is not None or _is_urgent(entry)


def _neighbours(station: Station, listed: ListName, entry: Entry) -> Json:
    """Give the cards above and below, and the one to go on to: the urgent first, then in order."""
    lists = station.lists()
    entries, is_listed = lists[listed], listed in entry.lists
    index = lists.index(listed, entry)
    after = index + is_listed
    above, below = entries[max(index - 1, 0) : index], entries[after : after + 1]
    urgent = takewhile(_is_urgent, entries)
    onward = filter(_opens_by_itself, chain(urgent, entries[after:] if is_listed else (), entries))
    return {
        "previous": next((each.id for each in above), None),
        "next": next((each.id for each in below), None),
        "following": next((each.id for each in onward if each is not entry), None),
        "deferred": entry in over_budget(station.queue(), station.settings.intervention_budget),
    }


def _drone(station: Station, drone: Drone) -> Json:
    state, target = drone.state, station.target_of(drone)
    entry = target and station.entry_of(target.id)
    follows = state is not None and state.mode in (Mode.TRACKING, Mode.REACQUIRING)
    return {
        "name": drone.name,
        "linked": drone.linked,
        "silent_s": drone.heard_s and station.now_s - drone.heard_s,
        "state": state,
        "warnings": list(dict.fromkeys((*drone.warnings, *(state.warnings if state else ())))),
        "authority": drone.authority,
        # One that has not been heard since the station started may be flying under consent.
        "commandable": drone.authority is not None or state is None,
        "disabling": drone.name in station.switches.disabling,
        "flight_reply": drone.flight_reply,
        "orders": station.orders.of(drone.name),
        "picture": drone.picture_s and urlencode({"drone": drone.name, "at": drone.picture_s}),
        "picture_age_s": drone.picture_s and station.now_s - drone.picture_s,
        "target": target
        and entry
        and {"name": entry.id, "seen": {target.id: target.alert.revision}},
        "releasable": bool(follows and target and not station.outbox.is_releasing(target.id)),
    }


def _marks(station: Station, chosen: Entry | None) -> list[Json]:
    lists = station.lists()
    names = (ListName.CONFIRMED, ListName.FLAGGED, ListName.OPEN)
    entries = [chosen, *(entry for name in names for entry in lists[name][:MARKS_A_LIST])]
    marks = {
        entry.id: {
            "id": entry.id,
            "status": entry.find.status,
            "priority": entry.priority,
            "position": entry.find.place.position,
        }
        for entry in entries
        if entry and entry.find and entry.find.place
    }
    return list(marks.values())


def _answer(station: Station, reply: Reply) -> Json:
    drone, entry = station.drones.get(reply.drone), station.entry_of(reply.report)
    left_s = station.settings.undo_s - (station.now_s - reply.given_s)
    return {
        "id": reply.id,
        "action": reply.action,
        "subject": entry.id if entry and entry.find else reply.drone,
        "drone": reply.drone,
        "verdict": reply.verdict,
        "status": reply.status,
        "message": reply.message,
        "linked": drone is not None and drone.linked,
        "undo_left_s": left_s if reply.status is ReplyStatus.HELD else None,
    }
