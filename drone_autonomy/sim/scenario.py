"""A flight to simulate, and what should come of it.

Places are metres east and north. The river runs east along north = 0, and is about 22 m wide.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from drone_autonomy.core.errors import InputError, faults_of
from drone_autonomy.core.settings.loading import load_settings, read_file
from drone_autonomy.core.settings.section import Section, Share
from drone_autonomy.core.types.decisions import Mode, Verdict
from drone_autonomy.reports.answers import ScriptedAnswer
from drone_autonomy.sim.weather import TAGS

Metres = Annotated[float, Field(ge=-5000, le=5000)]
Spot = tuple[Metres, Metres]
Rule = Annotated[str, AfterValidator(str.upper)]
AnyCase = BeforeValidator(
    lambda word: word.lower().replace(" ", "_") if type(word) is str else word
)
FigureKind = Literal[
    "swimmer", "life_jacket", "standing", "lying", "clothes", "overalls", "log", "buoy"
]


class ScenarioFigure(Section):
    """A person, or a thing that could be taken for one."""

    kind: Annotated[FigureKind, AnyCase]
    at_m: Spot
    """Where it is at the start."""
    drift_mps: float = Field(default=0.0, ge=0, le=3)
    """How fast it goes downstream."""
    look: int = Field(default=0, ge=0)
    """Each number gives another pose and other colours."""


class Weather(Section):
    """Weather over a stretch of the river."""

    kind: Annotated[str, AnyCase]
    severity: Share
    east_m: Spot = (-5000, 5000)
    """It is at its full severity while the drone is between these."""
    look: int = Field(default=0, ge=0)
    """Each number gives another style, such as the size of the flakes."""
    lull_s: float = Field(default=0.0, ge=0)
    """Above 0, it comes in gusts of one frame, with this long between them."""

    @field_validator("kind")
    @classmethod
    def _is_known(cls, kind: str) -> str:
        if kind not in TAGS:
            raise ValueError(f"choose from {', '.join(TAGS)}")
        return kind


class ScenarioAnswer(Section):
    """What the operator says to the next alert that one of these rules acts on."""

    after: tuple[Rule, ...] = Field(min_length=1)
    verdict: Annotated[Verdict, AnyCase]
    delay_s: float = Field(default=2.0, ge=0)

    def scripted(self) -> ScriptedAnswer:
        return ScriptedAnswer(
            answer=self.verdict, after=self.after, delay_s=self.delay_s, operator="script"
        )


class Following(Section):
    """A track that must hold without a break."""

    figure: str
    for_s: float = Field(gt=0)
    within_m: float = Field(gt=0)
    """The most that the reported position may be off."""


class Expected(Section):
    """The outcome. Only what is given is checked."""

    rules: tuple[Rule, ...] = ()
    """These fire in this order. Others may come between."""
    never: tuple[Rule, ...] = ()
    final_mode: Annotated[Mode, AnyCase] | None = None
    alerts_about: dict[str, int] = Field(default_factory=dict)
    """How many alerts were placed at each of these figures."""
    follows: Following | None = None
    new_view_deg: float | None = Field(default=None, gt=0, le=180)
    """One alert has pictures that were taken on headings this far apart."""
    told: tuple[str, ...] = ()
    """Each is part of some alert's reason."""
    open_alerts: int = Field(default=0, ge=0)
    """At least this many sightings still wait for an answer at the end."""
    holds: bool = False
    """The last flight command is to hold."""
    searched_m: tuple[Spot, ...] = ()
    """The search map counts each as searched."""
    unsearched_m: tuple[Spot, ...] = ()
    """The search map counts none as searched."""


class Scenario(Section):
    """The river's contents, the search, and the operator's answers."""

    version: int = Field(default=1, ge=1, le=1)
    about: str = ""
    duration_s: float = Field(gt=0, le=3600)
    route_m: tuple[Spot, ...] = Field(min_length=2)
    """The drone starts at the first point, and flies round them all until time is up."""
    height_m: float = Field(default=30.0, ge=5, le=120)
    speed_mps: float = Field(default=4.0, gt=0, le=10)
    figures: dict[str, ScenarioFigure] = Field(default_factory=dict)
    weather: tuple[Weather, ...] = ()
    camera_fails_s: float | None = Field(default=None, gt=0)
    operator: tuple[ScenarioAnswer, ...] = ()
    """Given in this order. With none, no operator is connected."""
    settings: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Settings of the nodes, by section."""
    expect: Expected = Expected()

    @property
    def overrides(self) -> list[str]:
        """Give `settings` as `--set` takes them. Every scenario's ground is level."""
        return ["geo.max_slope_deg=0"] + [
            f"{section}.{key}={value}"
            for section, values in self.settings.items()
            for key, value in values.items()
        ]

    @model_validator(mode="after")
    def _expects_of_real_figures(self) -> "Scenario":
        followed = [self.expect.follows.figure] if self.expect.follows else []
        for name in (*followed, *self.expect.alerts_about):
            if name not in self.figures:
                raise ValueError(f"no figure is named {name!r}")
        return self


def load_scenario(path: Path) -> Scenario:
    nested: dict[str, Any] = {}
    for name, value in read_file(path).items():
        *parents, key = name.split(".")
        branch = nested
        for parent in parents:
            if not isinstance(branch := branch.setdefault(parent, {}), dict):
                raise InputError(f"{path}: {parent} is set twice")
        if value is not None:
            branch[key] = value
    try:
        scenario = Scenario.model_validate(nested)
        load_settings(None, scenario.overrides)
    except ValidationError as error:
        raise InputError(f"{path}: {faults_of(error)}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return scenario
