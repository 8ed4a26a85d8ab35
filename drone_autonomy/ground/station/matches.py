"""Which finds show the missing person's clothes."""

from collections import deque
from collections.abc import Iterable

from drone_autonomy.core.types.description import Description
from drone_autonomy.ground.clothing import Match, match_pictures
from drone_autonomy.ground.search.find_store import FindStore
from drone_autonomy.ground.search.finds import Find, FindView, PictureRef

READ_AT_ONCE = 50
"""Views at each refresh of the queue, so that a new description never stalls the links."""


class DescriptionMatches:
    """The match of each find with one description. With none, a replay's own matches stand."""

    def __init__(self, description: Description, store: FindStore) -> None:
        self.description = description
        self._store = store
        self._matches: dict[str, Match] = {}
        self._noted: dict[str, tuple[PictureRef, ...]] = {}
        self._unread: deque[FindView] = deque()

    def of(self, find: Find) -> Match:
        if not self.description.garments:
            return max(Match(view.match_strength, view.matches) for view in find.views)
        return max(self._matches.get(view.id, Match()) for view in find.views)

    def note(self, finds: Iterable[Find]) -> None:
        """Have these finds' new pictures read next, in this order."""
        views = (view for find in finds for view in find.views if self.description.garments)
        news = [view for view in views if self._noted.get(view.id) != view.pictures]
        self._noted.update((view.id, view.pictures) for view in news)
        self._unread.extendleft(reversed(news))

    def catch_up(self) -> list[str]:
        """Read some pictures, and return the ids of their views."""
        views = [self._unread.popleft() for _ in range(min(READ_AT_ONCE, len(self._unread)))]
        for view in views:
            stored = (self._store.picture(view.id, each.stamp_s) for each in self._noted[view.id])
            pictures = list(filter(None, stored))
            self._matches[view.id] = match_pictures(pictures, view.posture, self.description)
        return [view.id for view in views]
