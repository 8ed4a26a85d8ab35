"""`searches/results_0_2` is what 0.2.0 made of `data/flight_v1`, which it also recorded."""

from pathlib import Path

from typer.testing import CliRunner

from drone_autonomy.cli import build_app
from drone_autonomy.core.types.decisions import Alert, Decision
from drone_autonomy.io.bags.bag import Bag
from drone_autonomy.io.messages.convert import from_message

RESULTS = Path(__file__).with_name("searches") / "results_0_2"
FLOWN = ["AR3", "BLIND", "AR2", "CONFIRM"]


def test_each_line_of_its_log_is_explained():
    done = CliRunner().invoke(build_app(), ["rules", "explain", str(RESULTS)])
    assert [line.split()[3] for line in done.output.splitlines() if " fired" in line] == FLOWN


def test_its_bag_gives_every_decision_and_the_verdict():
    with Bag(RESULTS / "bag") as bag:

        def read(topic, kind):
            return [from_message(bag.deserialize(raw), kind) for raw in bag.messages([topic])]

        assert [each.rule for each in read("/decisions", Decision)] == FLOWN
        last = read("/alerts", Alert)[-1]
    assert (last.verdict, len(last.pictures)) == ("confirm", 1)
