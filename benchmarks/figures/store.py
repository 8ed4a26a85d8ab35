"""How a benchmark of the bundle hands its tables to `make model`."""

from pathlib import Path

from pydantic_core import to_json

from drone_autonomy.core.detection.bundle import Bundle
from drone_autonomy.lab.evaluation.printing import print_table
from drone_autonomy.lab.evaluation.scoreboard import Table

OUT = Path("out/model")


def store(name: str, tables: dict[str, Table], bundle: str = "") -> None:
    """Print the tables, and write them to NAME.json with the hash of the bundle they are of."""
    for title, table in tables.items():
        print_table(title, table)
    result = {"bundle": Bundle.open(bundle).digest} | {
        title: {
            label: {column: round(float(value), 4) for column, value in row.items()}
            for label, row in table.items()
        }
        for title, table in tables.items()
    }
    OUT.mkdir(parents=True, exist_ok=True)
    (OUT / f"{name}.json").write_bytes(to_json(result, indent=1, inf_nan_mode="null") + b"\n")
