"""Prints the settings: `python -m drone_autonomy.core.settings.reference > docs/settings.md`."""

import inspect
import json
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from drone_autonomy.core.settings import Settings

_INTRODUCTION = """\
# Settings

One model holds every setting. The defaults come first, then `--config FILE`, then each
`--set section.key=value`. In ROS, each is a parameter by the same dotted name.

```yaml
decision:
  detect_threshold: 0.8
  rules: /etc/drone/team.ears
```

The file is YAML of up to 200 kB, and may be nested under a node's `ros__parameters`. An unknown
key, a key with two values, a value out of range and thresholds that contradict each other are
errors. A relative path is taken from the working directory. A name ends with its unit: `_s`
seconds, `_m` metres, `_mps` metres a second, `_deg` degrees, `_px` pixels.

This page is generated: `python -m drone_autonomy.core.settings.reference > docs/settings.md`.
"""
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_KINDS = {"boolean": "true, false", "string": "text", "integer": "whole", "array": "list"}


def reference_page() -> str:
    settings = Settings()
    sections = (_section(name, section) for name, section in settings)
    return "\n".join([_INTRODUCTION, *sections])


def _section(name: str, section: BaseModel) -> str:
    heading = f"## {name}\n\n{inspect.getdoc(section)}\n\n"
    return (
        heading
        + "| Key | Default | Values | Meaning |\n|---|---|---|---|\n"
        + "".join(_rows(section))
    )


def _rows(section: BaseModel) -> Iterator[str]:
    defaults = section.model_dump(mode="json")
    for key, field in section.model_json_schema()["properties"].items():
        meaning = " ".join(field.get("description", "").split()).replace("|", "\\|")
        yield f"| `{key}` | `{json.dumps(defaults[key])}` | {_values(field)} | {meaning} |\n"


def _values(field: Mapping[str, Any]) -> str:
    if "anyOf" in field:
        return ", or ".join(map(_values, field["anyOf"]))
    if "enum" in field:
        return ", ".join(f"`{choice}`" for choice in field["enum"])
    bounds = [f"{sign} {field[bound]:.10g}" for bound, sign in _BOUNDS.items() if bound in field]
    kind = _KINDS.get(field["type"], "" if bounds else field["type"])
    return ", ".join(filter(None, [kind, *bounds]))


if __name__ == "__main__":
    sys.stdout.write(reference_page())
