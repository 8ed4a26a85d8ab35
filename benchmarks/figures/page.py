"""Print docs/figures.md.

`make model` refreshes results/. What it cannot measure is copied from a benchmark's output into
recorded.yaml.
"""

import json
from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from drone_autonomy.lab.safety.counts import Counts
from drone_autonomy.lab.safety.exhibits import SHIPPED
from drone_autonomy.lab.tuning import outputs, results

HERE = Path(__file__).parent


def _spelt(value: float | None, form: str = ".2f") -> str:
    return "-" if value is None else format(value, form)


def render_page() -> str:
    pages = Environment(
        loader=FileSystemLoader(HERE),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters |= {"f": _spelt, "share": lambda value: _spelt(value, ".0%")}
    return pages.get_template("page.md.j2").render(
        **{path.stem: json.loads(path.read_bytes()) for path in HERE.glob("results/*.json")},
        evidence=Counts.model_validate_json((SHIPPED / "int8.json").read_bytes()),
        tuned=results.TuneResult.model_validate_json(results.SHIPPED.read_bytes()),
        bounded=outputs.spelt,
        recorded=yaml.safe_load((HERE / "recorded.yaml").read_bytes()),
    )


if __name__ == "__main__":
    print(render_page(), end="")
