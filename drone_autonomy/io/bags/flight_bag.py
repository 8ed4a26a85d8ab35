"""The flight recorder's bag: what the rules were given, and what they decided."""

from collections.abc import Generator

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.bags.bag import Bag, MessageError
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import from_message
from drone_autonomy.io.messages.records import FORMAT_VERSION, DecisionStart
from drone_autonomy.io.recording import Item, Recording

_TOPICS = {
    f"/{topic.name}": topic
    for topic in (topics.DECISION_START, topics.DECISION_INPUTS, topics.DECISIONS)
}


def is_flight_bag(bag: Bag) -> bool:
    return f"/{topics.DECISION_INPUTS.name}" in bag.topics


def read_flight_bag(bag: Bag) -> Recording:
    length = sum(bag.channels[name].messages for name in _TOPICS if name in bag.channels)
    return Recording("flight recording", _items(bag), length, bag.warnings)


def _items(bag: Bag) -> Generator[Item, None, None]:
    for raw in bag.messages(_TOPICS):
        try:
            item = from_message(bag.deserialize(raw), _TOPICS[raw.topic].value)
        except (MessageError, ValueError, TypeError) as error:
            bag.warn(f"{raw.topic}: {error}")
            continue
        if isinstance(item, DecisionStart) and item.format_version > FORMAT_VERSION:
            raise InputError(
                f"{bag.path} has format version {item.format_version}, and this release reads "
                f"up to {FORMAT_VERSION}; upgrade drone_autonomy"
            )
        yield item
