"""One entry on `/diagnostics` for a node that serves several cameras."""

from collections.abc import Sequence

from drone_autonomy.io.ros.node import Health


def combined(healths: Sequence[Health]) -> Health:
    return Health(
        "; ".join(each.error for each in healths if each.error),
        "; ".join(each.warning for each in healths if each.warning),
        {key: value for each in healths for key, value in each.values.items()},
    )
