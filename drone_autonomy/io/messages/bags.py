"""The project's messages as the rosbags library spells them, for use with no ROS."""

from functools import cache, partial
from pathlib import Path

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from drone_autonomy.io.messages.convert import PACKAGE, Dialect

DEFINITIONS = Path(__file__).with_name("definitions")
"""A link to the interface package's messages, which a wheel holds as copies."""


@cache
def typestore() -> Typestore:
    """Give Jazzy's standard types and the project's own."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types = {}
    for path in DEFINITIONS.glob("*.msg"):
        types.update(get_types_from_msg(path.read_text("utf-8"), f"{PACKAGE}/msg/{path.stem}"))
    store.register(types)
    return store


ROSBAGS = Dialect(
    message_class=cache(lambda name: typestore().types[name]),
    field_names=lambda name: [field for field, _ in typestore().fielddefs[name][1]],
    floats=partial(np.fromiter, dtype=np.float64),
    octets=partial(np.frombuffer, dtype=np.uint8),
)
