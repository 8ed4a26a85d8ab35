from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.rules.conditions import holds
from drone_autonomy.core.rules.loading import read_rules
from drone_autonomy.core.rules.machine import Act, Event
from drone_autonomy.core.rules.parser import MAX_NESTING, MAX_RULES, parse_rules
from drone_autonomy.core.rules.vocabulary import STATES, TRIGGERS
from drone_autonomy.core.settings.files import MAX_FILE_BYTES
from test.core.decision.helpers import RULES, sentence

NOTIFY = "the drone shall notify the operator."


def meaning(book):
    return [(rule.name.upper(), rule.events, rule.condition, rule.acts) for rule in book.rules]


def test_the_file_in_the_package_is_the_one_in_config():
    assert (Path(__file__).parents[3] / "config/requirements.ears").read_text() == RULES


@pytest.mark.parametrize(
    ("text", "event"),
    [
        ("The drone shall ask before tracking.", Event.ALWAYS),
        (f"When the target is lost, {NOTIFY}", Event.LOST),
        (f"While coverage is below 0.3, {NOTIFY}", Event.ALWAYS),
        (f"While the candidate is lying, {NOTIFY}", Event.SEEN),
        ("While it is lying, the drone shall ask before tracking.", Event.JUDGED),
        (f"While not over water and the height is unknown, {NOTIFY}", Event.ALWAYS),
        (f"Where the operator is not connected, {NOTIFY}", Event.ALWAYS),
        (f"If the pilot takes over, then {NOTIFY}", Event.TAKEOVER),
        (
            f"Where snow > .5, while the drone is tracking, if the target is lost then {NOTIFY}",
            Event.LOST,
        ),
    ],
)
def test_each_ears_pattern_is_understood(text, event):
    (rule,) = parse_rules(f"R1: {text}").rules
    assert (rule.name, rule.sentence, rule.events) == ("R1", text, {event})


def test_every_phrase_of_the_vocabulary_can_be_written():
    negatives = [phrase.replace(" is ", " is not ", 1) for phrase in STATES]
    for phrase in [*STATES, *negatives, *TRIGGERS]:
        assert parse_rules(f"R: When {phrase}, {NOTIFY}").rules
    for act in Act:
        assert parse_rules(f"R: The drone shall {act.value}.").rules[0].acts == (act,)


@pytest.mark.parametrize(("fog", "rain", "snow"), [(1, 0, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1)])
def test_brackets_group(fog, rain, snow):
    (rule,) = parse_rules(f"R: If fog >= 1 or (rain >= 1 and snow >= 1), {NOTIFY}").rules
    facts = {"fog": fog, "rain": rain, "snow": snow}
    assert holds(rule.condition, facts) == bool(fog or (rain and snow))


@pytest.mark.parametrize(
    "saved",
    [
        RULES.replace("\n", "\r\n").encode(),
        RULES.replace("\n", "\r").encode(),
        RULES.encode("utf-8-sig"),
        RULES.encode("utf-16"),
        RULES.upper().encode(),
        RULES.lower().encode(),
        RULES.replace(" ", "\u00a0").encode(),
        RULES.replace("  ", "\t").replace("\n\n", " \n").encode(),
        RULES.replace(' "', " \u201c").replace('".', "\u201d.").encode(),
        RULES.replace("high-priority", "high priority").encode(),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, saved):
    (tmp_path / "r.ears").write_bytes(saved)
    assert meaning(read_rules(tmp_path / "r.ears")) == meaning(parse_rules(RULES))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"R: While covrage is below 0.3, {NOTIFY}", "10: unknown word 'covrage'.*'coverage'"),
        (f"R: Whne the target is lost, {NOTIFY}", "4: unknown word 'whne'.*'when'"),
        ("R: The drone shal carry on.", "14: unknown word 'shal'.*'shall'"),
        (f"R: If score > detect_treshold, {NOTIFY}", "15: .*mean 'detect_threshold'"),
        (f"R: While the drone searching, {NOTIFY}", "10: .*mean 'the drone is searching'"),
        ("R: The drone shall raise alert.", "20: unknown response .*low-priority alert' or .*high"),
        ("R: The drone shall not track.", "not what it avoids.*'ask before tracking'$"),
        ("R: The drone shall never track it.", "not what it avoids.*'ask before tracking'$"),
        ("R: The drone shall stop tracking.", "stop tracking'; `drone-autonomy rules words`"),
        (f"R: While the drone not free, {NOTIFY}", "mean 'the drone is not free'.$"),
        (f"R: When the target is not lost, {NOTIFY}", "not lost'; `drone-autonomy rules words`"),
        (f"R: While the operator is disconnected, {NOTIFY}", "; `drone-autonomy rules words`"),
        (f"R: While coverage is over 0.3, {NOTIFY}", "is at least, is at most, is above, is below"),
        (f"R: While coverage is not below 0.3, {NOTIFY}", "is at least, is at most, is above"),
        (f"R: While coverage is below 30, {NOTIFY}", "28: coverage lies between 0 and 1"),
        (f"R: While coverage is below 0,3, {NOTIFY}", "29: a number takes a decimal point"),
        (f"R: While coverage is below 30%, {NOTIFY}", "30: '%' has no meaning"),
        (f"R: If coverage < detect_threshold, {NOTIFY}", "cannot be compared"),
        (f"R: If coverage < 1 m, {NOTIFY}", "not measured in metres"),
        (f"R: While the target is lost, {NOTIFY}", "4: 'While' takes a state"),
        (f"R: If fog > 0 and rain > 0 or snow > 0, {NOTIFY}", "need brackets"),
        (f"R: When the target is lost or fog > 0, {NOTIFY}", "joins events with events"),
        (f"R: When the target is lost {NOTIFY}", "a comma must end the clause"),
        ("R: When the target is lost.", "unfinished"),
        ("R: When the target is lost, the drone shall", "unfinished"),
        (f"When the target is lost, {NOTIFY}", "1: a rule opens with its name"),
        (f"AR9 When the target is lost, {NOTIFY}", "a colon must follow"),
        (f"R: {NOTIFY} r: {NOTIFY}", "two rules named"),
        ("R: The operator shall carry on.", "only 'the drone'"),
        ("R: The drone shall track it and carry on.", "cannot both"),
        ("R: When the pilot takes over, the drone shall track it.", "cannot track it when"),
        ("R: While it is lying, the drone shall distrust its vision.", "cannot distrust"),
        (f"R: When the pilot takes over and score > 0, {NOTIFY}", "no candidate to speak of"),
        ('R: The drone shall carry on saying "hello".', "only an alert"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_column(text, message):
    with pytest.raises(InputError, match=f"^team.ears, line 3, column .*{message}"):
        parse_rules(f"# Ours\n\n{text}", "team.ears")


def test_limits_are_stated_and_kept(tmp_path):
    def nested(depth):
        return f"R: While {'(' * depth}fog > 0{')' * depth}, {NOTIFY}"

    def many(count):
        return "".join(f"R{number}: {NOTIFY}\n" for number in range(count))

    assert parse_rules(nested(MAX_NESTING)).rules
    assert len(parse_rules(many(MAX_RULES)).rules) == MAX_RULES
    for text, message in [
        (nested(50_000), "nest at most"),
        (many(MAX_RULES + 1), "at most 200 rules"),
        (f"R: While {'fog > 0 or ' * 5000}fog > 0, {NOTIFY}", "at most 300 words"),
        ("#" * (MAX_FILE_BYTES + 1), "too large"),
    ]:
        (tmp_path / "r.ears").write_text(text)
        with pytest.raises(InputError, match=message):
            read_rules(tmp_path / "r.ears")


def test_a_file_that_is_missing_or_not_text_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*r\.ears"):
        read_rules(tmp_path / "r.ears")
    (tmp_path / "r.ears").write_text("# To come\n")
    with pytest.raises(InputError, match="holds no rules"):
        read_rules(tmp_path / "r.ears")
    (tmp_path / "r.ears").write_bytes(b"\x89PNG\xff")
    with pytest.raises(InputError, match="not UTF-8"):
        read_rules(tmp_path / "r.ears")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.data())
def test_a_damaged_rule_is_understood_or_refused_in_one_line(data):
    words = sentence(
        data.draw(st.sampled_from(["AR1", "MOVE-ON", "BLIND", "IMAGERY-AT-HAND"]))
    ).split(" ")
    start = data.draw(st.integers(0, len(words)))
    noise = st.lists(
        st.sampled_from([*words, *'(),.:"#<', "0.5"]) | st.text(max_size=3), max_size=3
    )
    words[start : start + data.draw(st.integers(0, 3))] = data.draw(noise)
    try:
        outcome = f"line 1, column 1: {len(parse_rules(' '.join(words)).rules)} rules"
    except InputError as error:
        outcome = str(error).removeprefix("the rules, ")
    assert outcome.startswith("line ")
    assert "None" not in outcome
    assert "\n" not in outcome
