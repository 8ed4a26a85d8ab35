"""Settings from a YAML file, from `--set` and from ROS parameters, all by their dotted names."""

import difflib
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from drone_autonomy.core.errors import InputError, faults_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.files import read_text

MAX_ENTRIES = 10_000
"""Counted with aliases expanded, so that a small file cannot stand for a huge one."""

_ROS_NESTING = "ros__parameters."
_NODE_NAME = re.compile(
    r"\*|(camera|perception|decision|mavlink|gateway|ground_station|player|sim|drone_autonomy)(_node)?"
)
_ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")


def load_settings(
    config: Path | None = None, overrides: Sequence[str] | None = None, namespace: str | None = None
) -> Settings:
    """Take the defaults, then the file, then each `section.key=value`.

    `namespace` names the drone that they are for. It is None where there is none, as in a replay.
    """
    values = read_file(config, namespace) if config else {}
    values.update(_read_override(override) for override in overrides or ())
    return unflatten(values)


def flatten(settings: BaseModel, prefix: str = "") -> dict[str, Any]:
    """Give every setting by its dotted name, as plain numbers, text and lists."""
    flat = {}
    for key, value in settings.model_dump(mode="json").items():
        part = getattr(settings, key)
        if isinstance(part, BaseModel):
            flat.update(flatten(part, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat


def unflatten(values: Mapping[str, Any]) -> Settings:
    """Build the settings from dotted names. What is not named keeps its default."""
    known = flatten(Settings())
    nested: dict[str, Any] = {}
    for name, value in values.items():
        if name not in known:
            raise InputError(_unknown(name, list(known)))
        *sections, key = name.split(".")
        section = nested
        for part in sections:
            section = section.setdefault(part, {})
        section[key] = value
    try:
        return Settings.model_validate(nested)
    except ValidationError as error:
        raise InputError(faults_of(error)) from None


def read_file(path: Path, namespace: str | None = None) -> dict[str, Any]:
    """Read a plain or ROS parameter file into dotted names.

    What it says of one drone wins over what it says of all, and reaches no other. With no drone
    named, only a file that speaks of nothing but one drone is taken to mean that one.
    """
    scopes = _read_scopes(path)
    if namespace is None and len(scopes) == 1:
        return scopes.popitem()[1]
    values, own = {}, "".join(f"/{part}" for part in (namespace or "").split("/") if part)
    for scope in sorted(scopes, key=lambda scope: len(scope.replace("*", ""))):
        pattern = re.escape(scope).replace(r"/\*\*", "(/[^/]+)*").replace(r"\*", "[^/]*")
        if re.fullmatch(pattern, own):
            values.update(scopes[scope])
        elif namespace is None:
            logging.getLogger(__name__).warning("%s: what is only for %s is left out", path, scope)
    return values


def _read_scopes(path: Path) -> dict[str, dict[str, Any]]:
    root = _compose(read_text(path), str(path))
    if root is None or _is_null(root):
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} must hold sections of settings, such as 'decision:'")
    sections = {name.rpartition(".")[0] for name in flatten(Settings())}
    scopes: dict[str, dict[str, Any]] = {}
    for full_name, node in _leaves(root):
        nodes, _, name = f"{full_name}.".rpartition(_ROS_NESTING)
        name = name.removesuffix(".")
        if name.startswith(_ROS_OWN) or (_is_null(node) and name in {"", *sections}):
            continue
        if scopes.setdefault(_scope(nodes), {}).setdefault(name, _plain(node)) != _plain(node):
            line = node.start_mark.line + 1
            raise InputError(f"{path}, line {line}: {name} is set twice, to different values")
    return scopes


def _scope(nodes: str) -> str:
    """Give the namespaces in a ROS node pattern. A drone's nodes all share its settings."""
    parts = re.findall(r"[^./]+", nodes)
    if parts and _NODE_NAME.fullmatch(parts[-1]):
        parts.pop()
    return "".join(f"/{part}" for part in parts) or "/**"


def _read_override(override: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in override.partition("="))
    if not equals:
        raise InputError(f"--set takes section.key=value, not '{override}'")
    if not isinstance(flatten(Settings()).get(name, ""), list | dict | None):
        return name, text
    node = _compose(text, f"--set {name}")
    return name, None if node is None else _plain(node)


def _compose(text: str, source: str) -> yaml.Node | None:
    """Parse YAML and leave its scalars as text, for the setting's own type to convert."""
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
        too_much = root is not None and _is_too_large(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{source}, line {line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{source} holds a control character, which YAML does not allow") from None
    except RecursionError:
        too_much = True
    if too_much:
        raise InputError(f"{source} has too many entries, or nests them too deeply")
    return root


def _is_too_large(root: yaml.Node) -> bool:
    def descend(node: yaml.Node) -> Iterator[yaml.Node]:
        yield node
        if isinstance(node, yaml.CollectionNode):
            for item in node.value:
                for child in item if isinstance(item, tuple) else (item,):
                    yield from descend(child)

    return any(count > MAX_ENTRIES for count, _ in enumerate(descend(root)))


def _leaves(mapping: yaml.MappingNode, prefix: str = "") -> Iterator[tuple[str, yaml.Node]]:
    for key, node in mapping.value:
        if isinstance(node, yaml.MappingNode):
            yield from _leaves(node, f"{prefix}{_plain(key)}.")
        else:
            yield f"{prefix}{_plain(key)}", node


def _is_null(node: yaml.Node) -> bool:
    return node.tag.endswith(":null")


def _plain(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return {str(_plain(key)): _plain(item) for key, item in node.value}
    return None if _is_null(node) else node.value


def _unknown(name: str, known: list[str]) -> str:
    if any(other.startswith(f"{name}.") for other in known):
        return f"{name} is a section: indent its keys under it, with a space after the colon"
    same_key = [other for other in known if other.endswith("." + name.rpartition(".")[2])]
    nearest = difflib.get_close_matches(name.lower(), same_key or known, n=1, cutoff=0)[0]
    return f"unknown setting {name!r}; the nearest is '{nearest}'"
