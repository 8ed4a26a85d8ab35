"""Lays the argument out in Goal Structuring Notation: one figure for the top, one a hazard."""

import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple

from drone_autonomy.lab.safety import hazards
from drone_autonomy.lab.safety.argument import Argument, Branch, Leaf
from drone_autonomy.lab.safety.findings import STALE, Status
from drone_autonomy.lab.safety.subject import Subject

WIDTH = 1120
LINE, LETTER = 16, 6.5
"""The room that a line and an average letter take, in the page's 13 px Arial."""
GAP, CIRCLE = 40, 150
_TEXT_SHARE = {"strategy": 0.84, "assumption": 0.74, "justification": 0.74, "solution": 0.9}
"""How much of its width a slanted or round shape leaves for text."""


class GsnNode(NamedTuple):
    """A GSN element. `x` is its centre and `top` its upper edge."""

    kind: str
    name: str
    lines: list[str]
    x: float
    top: float
    width: float
    height: float
    word: str = ""
    """Its status, if it has one."""
    href: str = ""
    undeveloped: bool = False

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def y(self) -> float:
        return self.top + self.height / 2


@dataclass
class GsnFigure:
    """Elements, and the SVG paths that relate them: `supports`, `context` or `challenges`."""

    boxes: list[GsnNode] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)

    @property
    def height(self) -> float:
        return max(box.bottom for box in self.boxes) + 24

    def add(self, box: GsnNode) -> GsnNode:
        self.boxes.append(box)
        return box

    def support(self, above: GsnNode, below: GsnNode, turn_y: float | None = None) -> None:
        across = f"V{turn_y}H{below.x}" if turn_y else ""
        self.links.append(("supports", f"M{above.x} {above.bottom}{across}V{below.top}"))

    def beside(self, owner: GsnNode, note: GsnNode) -> None:
        side = 1 if note.x > owner.x else -1
        start, end = owner.x + side * (owner.width / 2 - 8), note.x - side * note.width / 2
        self.links.append(("context", f"M{start} {owner.y}L{end} {self.add(note).y}"))


def overview(argument: Argument, subject: Subject) -> GsnFigure:
    figure, middle = GsnFigure(), WIDTH / 2
    named = (
        f"The set-up is bundle {subject.bundle.digest[:12]} in {subject.precision}, settings "
        f"{subject.settings_sha256[:12]} and rules {subject.rules_sha256[:12]}"
    )
    goal = _box("goal", "G0", hazards.TOP_GOAL, middle, 110, 300, argument.status.word)
    figure.add(goal)
    for at, text in enumerate((named, hazards.SCOPE)):
        figure.beside(goal, _box("context", f"C0.{at + 1}", text, 170, 46 + 110 * at, 320))
    for at, text in enumerate(hazards.ASSUMPTIONS):
        figure.beside(goal, _box("assumption", f"A{at + 1}", text, 940, 4 + 104 * at, 340))
    strategy = figure.add(_box("strategy", "S0", hazards.TOP_STRATEGY, middle, 262, 300))
    figure.support(goal, strategy)
    reason = _box("justification", "J1", hazards.JUSTIFICATION, 170, 0, 320)
    figure.beside(strategy, reason._replace(top=strategy.y - reason.height / 2))
    # Two staggered rows, so that each line to the lower passes between two of the upper.
    pitch = WIDTH / (len(argument.branches) + 1)
    for at, branch in enumerate(argument.branches):
        x, top = pitch * (at + 1), strategy.bottom + 1.6 * GAP + at % 2 * 96
        box = _hazard_goal(branch, x, top, 2 * pitch - 30)._replace(href=f"H{branch.number}")
        figure.support(strategy, figure.add(box), strategy.bottom + 0.8 * GAP)
    return figure


def module(branch: Branch) -> GsnFigure:
    figure, middle, hazard = GsnFigure(), WIDTH / 2, branch.hazard
    goal = figure.add(_hazard_goal(branch, middle, 16, 340))
    harm = _box("context", f"C{branch.number}", f"Hazard: {hazard.harm}", 950, 0, 320)
    figure.beside(goal, harm._replace(top=goal.y - harm.height / 2))
    top = goal.bottom + 0.7 * GAP
    strategy = figure.add(_box("strategy", f"S{branch.number}", hazard.strategy, middle, top, 440))
    figure.support(goal, strategy)
    pitch = min(WIDTH / len(branch.leaves), 270)
    left = middle - pitch * (len(branch.leaves) - 1) / 2
    goals = [
        _box("goal", f"G{leaf.number}", leaf.claim, left + pitch * at, 0, pitch - 14, leaf.word)
        for at, leaf in enumerate(branch.leaves)
    ]
    height = max(each.height for each in goals)
    for leaf, each in zip(branch.leaves, goals, strict=True):
        box = each._replace(top=strategy.bottom + 1.1 * GAP, height=height, href=each.name)
        figure.support(strategy, box, strategy.bottom + 0.45 * GAP)
        _add_with_evidence(figure, box, leaf)
    return figure


def _add_with_evidence(figure: GsnFigure, goal: GsnNode, leaf: Leaf) -> None:
    """Draw the worst finding. The table below the figure has them all."""
    finding = leaf.findings[0]
    figure.add(goal._replace(undeveloped=leaf.is_open or not finding.basis))
    if not finding.basis:
        return
    is_counter = (leaf.is_open and finding.result != STALE) or leaf.status is Status.CONTRADICTED
    name = f"{'CSn' if is_counter else 'Sn'}{leaf.number}"
    text, top = f"{finding.basis}:\n{finding.figure}", goal.bottom + GAP
    circle = _box("solution", name, text, goal.x, top, CIRCLE, leaf.word)
    circle = figure.add(circle._replace(height=CIRCLE, href=goal.href))
    if is_counter:
        # To one side of the diamond. At this offset the circle has fallen by a fifteenth.
        x, y = goal.x + CIRCLE / 4, circle.top + CIRCLE / 15
        figure.links.append(("challenges", f"M{x} {y}V{goal.bottom}"))
    else:
        figure.support(goal, circle)


def _hazard_goal(branch: Branch, x: float, top: float, width: float) -> GsnNode:
    name, word = f"G{branch.number}", branch.status.word
    return _box("goal", name, branch.hazard.goal, x, top, width, word)


def _box(
    kind: str, name: str, text: str, x: float, top: float, width: float, word: str = ""
) -> GsnNode:
    letters = int((width * _TEXT_SHARE.get(kind, 1) - 14) / LETTER)
    lines = [line for part in text.splitlines() for line in textwrap.wrap(part, letters)]
    padding = 30 if kind in ("assumption", "justification") else 16
    return GsnNode(kind, name, lines, x, top, width, LINE * (len(lines) + 1) + padding, word)
