"""Writes one recording's steps into a search, so that a crash costs at most its last second."""

from dataclasses import replace

import numpy as np

from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.terrain import terrain_of
from drone_autonomy.core.geo.view import View, view_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.description import Description
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.ground.search.record import Search
from drone_autonomy.io.recording import Dropped
from drone_autonomy.reports.digest import Digest
from drone_autonomy.reports.following import Follower
from drone_autonomy.reports.logs import Logs
from drone_autonomy.reports.sorties import ReplayedSortie, Sorties
from drone_autonomy.reports.step import Step

SAVE_PERIOD_S = 1.0
"""On the recording's clock, so that every replay of it merges the same views."""
LOOK_PERIOD_S = 0.199
"""Frames that are closer than this add nothing to the map."""


class SortieRecorder:
    """Turns steps into log lines, views, looks and totals."""

    def __init__(
        self,
        search: Search,
        sortie: ReplayedSortie,
        logs: Logs,
        settings: Settings,
        description: Description,
    ) -> None:
        self._search, self._sortie, self._logs, self._geo = search, sortie, logs, settings.geo
        self._stills = sortie.kind == "photos"
        self._digest = Digest(sortie.totals)
        self._follower = Follower(sortie.key, sortie.source, description, stills=self._stills)
        self._mapped_live = search.seconds_seen_live() if sortie.kind == "flight recording" else ()
        self._looks: list[Look] = []
        self._looked_s: dict[str, float] = {}
        self._alerts: dict[str, None] = {}
        self._saved_s = 0.0

    def drop(self, dropped: Dropped) -> None:
        self._digest.drop(dropped)

    def add(self, step: Step) -> None:
        self._logs.add(step)
        self._digest.add(step)
        view = self._look(step.observation, step) if step.observation else None
        self._follower.add(step, _footprint(view) if view and self._stills else ())
        self._alerts |= dict.fromkeys(alert.id for alert in step.outcome.alerts)
        if self._stills or self._alerts or abs(step.now_s - self._saved_s) >= SAVE_PERIOD_S:
            self._saved_s = step.now_s
            self.save()

    def end(self) -> None:
        self._sortie.diagnostics, self._sortie.ended = self._digest.diagnostics(), True
        self.save()

    def save(self) -> None:
        with self._search.database.transaction():
            changed = self._alerts | dict.fromkeys(self._follower.save(self._search.finds))
            alerts = [self._digest.summary_of(id_, self._follower.view_of(id_)) for id_ in changed]
            self._search.add_looks(self._sortie.key, self._looks)
            Sorties(self._search).save(self._sortie, alerts)
        self._looks, self._alerts = [], {}

    def _look(self, seen: Observation, step: Step) -> View | None:
        """Keep a frame for the map, and give its view of the ground if it has one."""
        totals, terrain = self._sortie.totals, terrain_of(self._geo)
        view = view_of(seen.camera, seen.pose, seen.width, seen.height, self._geo)
        if isinstance(view, str):
            totals.unplaced[view] += 1
            return None
        totals.off_terrain += bool(terrain and terrain.height_m(view.position) is None)
        last_s = self._looked_s.get(seen.camera_name)
        if last_s is not None and 0 < seen.stamp_s - last_s < LOOK_PERIOD_S:
            return view
        second = int(seen.stamp_s)
        sent_live = step.outcome.state.search == self._search.id and any(
            near in self._mapped_live for near in (second - 1, second, second + 1)
        )
        if not sent_live:  # or a flight's recording would earn its ground a second pass
            self._looked_s[seen.camera_name] = seen.stamp_s
            # The map is laid again without this sortie's settings, so each look keeps its own.
            pose = replace(seen.pose, takeoff=self._geo.takeoff_position or seen.pose.takeoff)
            self._looks.append(replace(Look.of(seen, step.outcome.distrusted_by), pose=pose))
        return view


def _footprint(view: View) -> tuple[LatLon, ...]:
    """Give the ground under a picture's corners, or nothing if one shows the sky."""
    size = view.camera.width, view.camera.height
    corners = view.to_ground(np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float) * size)
    if np.isnan(corners).any():
        return ()
    return tuple(moved(view.position, *corner) for corner in corners.tolist())
