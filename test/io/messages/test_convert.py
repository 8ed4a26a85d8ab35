from dataclasses import replace
from types import SimpleNamespace

import pytest

from drone_autonomy.core.types.decisions import Answer, Authority
from drone_autonomy.io.messages.bags import ROSBAGS, typestore
from drone_autonomy.io.messages.convert import PACKAGE, fields, from_message, to_message, type_name
from drone_autonomy.io.messages.records import DecisionInput
from test.io.messages.examples import ANSWER, INPUTS, VALUES


def kinds_within(value):
    if hasattr(value, "__annotations__"):
        yield type(value)
        value = tuple(getattr(value, field.in_value) for field in fields(type(value)))
    if isinstance(value, tuple):
        for part in value:
            yield from kinds_within(part)


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_value_comes_back_from_a_bag_unchanged(value):
    name = type_name(type(value))
    data = typestore().serialize_cdr(to_message(value, ROSBAGS), name)
    assert from_message(typestore().deserialize_cdr(data, name), type(value)) == value


def test_the_messages_mirror_the_values():
    kinds = {type_name(kind): kind for kind in kinds_within(tuple(VALUES)) if fields(kind)}
    for name in (name for name in typestore().types if name.startswith(PACKAGE)):
        assert {field.in_message for field in fields(kinds[name])} == set(ROSBAGS.field_names(name))


@pytest.mark.parametrize("given", INPUTS, ids=lambda given: type(given).__name__)
def test_a_recorded_input_gives_back_what_it_was_made_of(given):
    assert DecisionInput.of(1.0, given).input == given


def test_a_field_that_an_older_recording_lacks_keeps_its_default():
    assert from_message(SimpleNamespace(manual=True), Authority) == Authority(manual=True)


def test_an_unknown_verdict_is_refused():
    with pytest.raises(ValueError, match="maybe"):
        from_message(replace(to_message(ANSWER, ROSBAGS), verdict="maybe"), Answer)
