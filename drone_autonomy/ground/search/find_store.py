"""The finds of a search: adding views, giving verdicts, and undoing merges."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.observations import Picture
from drone_autonomy.ground.search.database import Database, decode
from drone_autonomy.ground.search.find_index import FindIndex
from drone_autonomy.ground.search.finds import Find, FindVerdict, FindView, Review
from drone_autonomy.ground.search.log import SearchLog
from drone_autonomy.ground.search.merging import have_parted, same_people, tint_of
from drone_autonomy.io.json_values import to_json

CLEARER_SCORE = 0.2
"""A rejected view is reviewed again once its score has risen by this much."""


class FindChanges(NamedTuple):
    """What has changed since a cursor."""

    changed: list[Find]
    merged_away: list[str]
    cursor: int


class FindStore:
    """The finds in the record. Every call sees what other processes have written."""

    def __init__(
        self, database: Database, log: SearchLog, search_name: str, merge_within_m: float
    ) -> None:
        self._database, self._log = database, log
        self._search_name, self._within_m = search_name, merge_within_m
        self._index, self._rollbacks = FindIndex(search_name), database.rollbacks

    def ranked(self) -> list[Find]:
        """Give every find, the best first."""
        return sorted(self.changes().changed, key=lambda find: find.rank)

    def changes(self, cursor: int = 0) -> FindChanges:
        with self._current(write=False) as index:
            numbers = list(index.changed_since(cursor))
            gone = [index.name(number) for number in numbers if not index.find(number)]
            return FindChanges(index.finds(numbers), gone, index.revision)

    def named(self, name: str) -> Find:
        """Give a find. The name of one that was merged away leads to the one that it joined."""
        with self._current(write=False) as index:
            if find := index.find(index.number(name)):
                return find
            query = "SELECT find FROM views WHERE first_find = ? LIMIT 1"
            joined = index.finds(n for (n,) in self._database.rows(query, index.number(name)))
        if not joined:
            raise InputError(f"this search has no find called {name}")
        return joined[0]

    def of_view(self, view_id: str) -> Find | None:
        with self._current(write=False) as index:
            return index.find(index.number_of.get(view_id, 0))

    def picture(self, view_id: str, stamp_s: float) -> Picture | None:
        """Give the pixels of one of a view's `pictures`."""
        query = "SELECT crop, context FROM pictures WHERE view = ? AND stamp_s = ?"
        rows = self._database.rows(query, view_id, stamp_s)
        return Picture(stamp_s, *rows[0]) if rows else None

    def add(
        self, views: Sequence[FindView], pictures: Mapping[str, Iterable[Picture]] | None = None
    ) -> list[Find]:
        """Add or update the views of one frame, and give each one's find.

        `pictures` holds, by view id, the pixels that are not stored yet. Those that a view no
        longer lists are dropped. Give a frame's views together: they are matched one to one.
        """
        with self._current() as index:
            views = [self._with_pictures(view, (pictures or {}).get(view.id, ())) for view in views]
            new = [view for view in views if view.id not in index.number_of]
            for view in views:
                if known := index.view(view.id):
                    self._update(known, view)
            near = {n for v in new if v.place for n in index.near(v.place.position, self._within_m)}
            matched = same_people(new, index.finds(sorted(near)), self._within_m, self.picture)
            for position, view in enumerate(new):
                number = matched[position].number if position in matched else self._new_number()
                self._put(replace(view, review=None), number, first_find=number)
            return index.finds(index.number_of[view.id] for view in views)

    def judge(
        self, view_ids: Collection[str], verdict: FindVerdict | None, operator: str, note: str = ""
    ) -> None:
        """Give a verdict on the views that the reviewer saw. None takes a verdict back."""
        now_s = time.time()
        with self._current() as index:
            views = self._known(view_ids)
            for view in views:
                review = Review(verdict, operator, note, now_s, view.score) if verdict else None
                self._put(replace(view, review=review), index.number_of[view.id])
            for name in sorted({index.name(index.number_of[view.id]) for view in views}):
                said = verdict.value if verdict else "verdict taken back"
                self._log.add(operator, f"{name}: {said}" + (f" ({note})" if note else ""))

    def split(self, view_ids: Collection[str], operator: str) -> Find:
        """Make these views a find of their own, with their verdicts. It is never merged back."""
        with self._current() as index:
            views = self._known(view_ids)
            former = index.finds([index.number_of[views[0].id]])[0]
            if {view.id for view in former.views} != set(view_ids):
                name = self._move_out(views)
                self._log.add(operator, f"{name} is not the same person as {former.name}")
            return index.finds([index.number_of[views[0].id]])[0]

    def merge(self, names: Collection[str], operator: str) -> Find:
        """Take the reviewer's word that finds are one person. The oldest name stays."""
        with self._current() as index:
            kept, *others = index.finds(sorted({self.named(name).number for name in names}))
            for other in others:
                for view in other.views:
                    self._put(view, kept.number)
                self._log.add(operator, f"{other.name} is the same person as {kept.name}")
            return self.named(kept.name)

    def _update(self, known: FindView, view: FindView) -> None:
        review, number = known.review, self._index.number_of[view.id]
        if review and review.verdict is FindVerdict.REJECT:
            same = view.score < review.score + CLEARER_SCORE and view.changes <= known.changes
            review = review if same else None
        score, changes = max(view.score, known.score), max(view.changes, known.changes)
        view = replace(view, score=score, changes=changes, review=review)
        if view == known:
            return
        self._put(view, number)
        (find,) = self._index.finds([number])
        for other in find.views:
            if other.id != view.id and have_parted(view, other, self._within_m):
                if not have_parted(known, other, self._within_m):  # or a reviewer merged them
                    name = self._move_out([max(view, other, key=find.views.index)])
                    self._log.add("", f"{name} proved not to be the same person as {find.name}")
                return

    def _move_out(self, views: Sequence[FindView]) -> str:
        """Give views the name that they once had, if it is free, and otherwise a new one."""
        ((number,),) = self._database.rows("SELECT first_find FROM views WHERE id = ?", views[0].id)
        number = self._new_number() if self._index.find(number) else number
        for view in views:
            self._put(view, number, first_find=number)
        return self._index.name(number)

    def _with_pictures(self, view: FindView, pictures: Iterable[Picture]) -> FindView:
        known, stamps = self._index.view(view.id), [shown.stamp_s for shown in view.pictures]
        tint = known.tint if known else None
        for picture in pictures:
            if picture.stamp_s in stamps:
                row = view.id, picture.stamp_s, picture.crop_jpeg, picture.context_jpeg
                self._database.rows("REPLACE INTO pictures VALUES (?, ?, ?, ?)", *row)
                tint = tint_of(picture.crop_jpeg) if picture.stamp_s == stamps[0] else tint
        for shown in known.pictures if known else ():
            if shown.stamp_s not in stamps:
                query = "DELETE FROM pictures WHERE view = ? AND stamp_s = ?"
                self._database.rows(query, view.id, shown.stamp_s)
        return replace(view, tint=tint)

    def _known(self, view_ids: Collection[str]) -> list[FindView]:
        views = [view for id_ in view_ids if (view := self._index.view(id_))]
        if not views or len(views) < len(view_ids):
            raise InputError("this search has no such sighting")
        return views

    def _new_number(self) -> int:
        number: int = self._database.fact("last_find", 0) + 1
        self._database.set_fact("last_find", number)
        return number

    def _put(self, view: FindView, number: int, first_find: int | None = None) -> None:
        revision = self._index.revision + 1
        self._database.rows(
            "INSERT INTO views VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
            "find = excluded.find, first_find = coalesce(excluded.first_find, first_find), "
            "revision = excluded.revision, value = excluded.value",
            *(view.id, number, first_find, revision, to_json(view)),
        )
        self._index.put(view, number, revision)

    @contextmanager
    def _current(self, *, write: bool = True) -> Iterator[FindIndex]:
        with self._database.transaction(write=write):
            if self._rollbacks != self._database.rollbacks:
                self._index = FindIndex(self._search_name)
                self._rollbacks = self._database.rollbacks
            query = "SELECT rowid, value, find, revision FROM views WHERE revision > ?"
            rows = sorted(self._database.rows(query, self._index.revision))
            newest = max((revision for *_, revision in rows), default=0)
            for _, text, number, _ in rows:
                self._index.put(decode(FindView, text), number, newest)
            yield self._index
