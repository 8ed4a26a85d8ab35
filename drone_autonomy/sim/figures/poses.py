"""Joint angles for the things people do. All angles are in radians."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from drone_autonomy.sim.fields import Rng, pick


class Limb(NamedTuple):
    """How far a limb is swung forward and out from hanging, and how far its joint is bent."""

    forward: float
    out: float
    bend: float


@dataclass(frozen=True)
class BodyPose:
    """Left limbs come first. `topple` tips the whole body forward, after `twist` has turned it."""

    arms: tuple[Limb, Limb]
    legs: tuple[Limb, Limb]
    stoop: float = 0.0
    topple: float = 0.0
    twist: float = 0.0
    nod: float = 0.0


def _free_arm(rng: Rng) -> Limb:
    return Limb(rng.normal(0.3, 0.5), rng.uniform(0.1, 2.5), 2 * rng.random() ** 2)


def _loose_leg(rng: Rng) -> Limb:
    lift = 1.3 * rng.random() ** 2
    return Limb(lift, rng.uniform(0, 0.4), lift * rng.uniform(0.5, 2))


def walking(rng: Rng) -> BodyPose:
    """Stand, stroll or run; now and then with a phone in hand, or waving."""
    stride = pick(rng, (0.05, 0.42, 0.7), (0.33, 0.62, 0.05))
    phase = rng.uniform(0, 2 * math.pi)

    def leg(side: int) -> Limb:
        swing, lift = side * math.sin(phase), max(side * math.cos(phase), 0)
        bend = stride * (0.3 + 1.8 * lift + 0.5 * max(-swing, 0))
        return Limb(stride * (swing + 0.2 + 0.4 * lift), rng.uniform(-0.03, 0.1), bend)

    def arm(side: int) -> Limb:
        if rng.random() < 0.07:
            return _free_arm(rng)
        bend = (
            rng.uniform(1.2, 2.3) if rng.random() < 0.25 or stride > 0.6 else rng.uniform(0.1, 0.6)
        )
        return Limb(-side * stride * math.sin(phase) * 0.8, rng.uniform(0.04, 0.25), bend)

    return BodyPose(
        (arm(-1), arm(1)), (leg(-1), leg(1)), rng.normal(0.04, 0.06), nod=rng.normal(0.1, 0.2)
    )


def bending(rng: Rng) -> BodyPose:
    stoop = rng.uniform(0.4, 1.3)
    arm = Limb(stoop + rng.normal(0, 0.2), 0.12, 0.4)
    return replace(walking(rng), arms=(arm, arm), stoop=stoop)


def sitting(rng: Rng) -> BodyPose:
    """Sit on the ground or on something knee high."""
    on_seat = rng.random() < 0.55

    def leg() -> Limb:
        lift = rng.uniform(1.35, 1.65) if on_seat else rng.uniform(1.55, 2.3)
        return Limb(
            lift, rng.uniform(0, 0.4), rng.uniform(1.2, 1.7) if on_seat else 2 * lift - 3.05
        )

    def arm() -> Limb:
        return Limb(rng.uniform(-0.3, 0.8), rng.uniform(0.05, 0.3), rng.uniform(0.3, 1.7))

    return BodyPose(
        (arm(), arm()), (leg(), leg()), rng.normal(0.15, 0.2), nod=rng.normal(0.15, 0.2)
    )


def crouching(rng: Rng) -> BodyPose:
    leg = Limb(rng.uniform(1.5, 2.1), rng.uniform(0.1, 0.35), rng.uniform(2.1, 2.6))
    arm = Limb(rng.uniform(0.6, 1.3), 0.15, rng.uniform(0.3, 1.4))
    return BodyPose((arm, arm), (leg, leg), rng.uniform(0.3, 0.9))


def riding(rng: Rng) -> BodyPose:
    stoop, pedal = rng.uniform(0.05, 0.5), rng.uniform(-0.35, 0.35) * (rng.random() < 0.5)
    arm = Limb(0.7 + stoop, 0.22, 0.45)
    legs = Limb(1.15 + pedal, 0.2, 1.3 + pedal), Limb(1.15 - pedal, 0.2, 1.3 - pedal)
    return BodyPose((arm, arm), legs, stoop)


def lying(rng: Rng) -> BodyPose:
    twist = pick(rng, (0, math.pi, math.pi, 1.5, -1.5)) + rng.normal(0, 0.2)
    on_side = abs(math.sin(twist)) > 0.7

    def arm() -> Limb:
        if on_side:
            return Limb(rng.uniform(0.2, 2), 0.05, rng.uniform(0, 1.8))
        return Limb(rng.normal(0, 0.1), 0.1 + 2.6 * rng.random() ** 2, rng.random() ** 2)

    legs = _loose_leg(rng), _loose_leg(rng)
    if not on_side and math.cos(twist) > 0:  # face down, the thighs cannot come forward
        legs = legs[0]._replace(forward=0.05, bend=0.2), legs[1]._replace(forward=0.05)
    return BodyPose((arm(), arm()), legs, rng.uniform(0, 0.4) * on_side, math.pi / 2, twist)


def treading_water(rng: Rng) -> BodyPose:
    def arm() -> Limb:
        if rng.random() < 0.15:
            return Limb(0.2, rng.uniform(2, 2.9), rng.uniform(0, 0.7))
        return Limb(rng.uniform(0, 1.1), rng.uniform(0.5, 1.55), rng.uniform(0.1, 1.5))

    return BodyPose(
        (arm(), arm()), (_loose_leg(rng), _loose_leg(rng)), topple=rng.normal(0.1, 0.35)
    )


def swimming(rng: Rng) -> BodyPose:
    """Swim the crawl or the breaststroke."""
    if rng.random() < 0.5:
        arms = (
            Limb(0, rng.uniform(2.3, 3), 0.2),
            Limb(rng.normal(-0.3, 0.4), rng.uniform(0.2, 1.8), 1),
        )
        legs = Limb(0.2, 0.06, 0.3), Limb(-0.1, 0.06, rng.uniform(0, 0.7))
    else:
        arm = Limb(0.2, rng.uniform(0.9, 2.9), rng.uniform(0.1, 1))
        leg = _loose_leg(rng)._replace(out=rng.uniform(0.05, 0.65))
        arms, legs = (arm, arm), (leg, leg)
    return BodyPose(arms, legs, topple=rng.uniform(0.95, 1.52), twist=rng.normal(0, 0.25), nod=-0.6)


def floating(rng: Rng) -> BodyPose:
    """Float on the back, or face down."""
    arm = Limb(rng.normal(0, 0.15), rng.uniform(0.3, 2.1), rng.uniform(0, 0.8))
    other = _free_arm(rng) if rng.random() < 0.5 else arm
    twist = math.pi * (rng.random() < 0.8) + rng.normal(0, 0.2)
    legs = _loose_leg(rng), _loose_leg(rng)
    return BodyPose((arm, other), legs, topple=rng.uniform(0.9, 1.55), twist=twist, nod=0.3)
