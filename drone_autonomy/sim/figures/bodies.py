"""Build a dressed, posed person out of solids."""

import numpy as np

from drone_autonomy.sim.fields import Array
from drone_autonomy.sim.figures.poses import BodyPose, Limb
from drone_autonomy.sim.figures.solids import (
    Paint,
    Solid,
    ball,
    block,
    moved,
    rod,
    turn_x,
    turn_y,
    turn_z,
)
from drone_autonomy.sim.figures.wardrobe import Outfit

_UPPER_ARM_M, _FOREARM_M, _THIGH_M, _SHIN_M = 0.29, 0.26, 0.43, 0.42


def body(outfit: Outfit, pose: BodyPose) -> list[Solid]:
    """Return a person 1.72 m tall who faces +y, with the pelvis at the origin, the head first."""
    spine = turn_x(-pose.stoop)
    solids = _head(outfit, spine, pose.nod) + _trunk(outfit, spine)
    for side, arm, leg in zip((-1, 1), pose.arms, pose.legs, strict=True):
        solids += _arm(outfit, spine, side, arm) + _leg(outfit, side, leg)
    if outfit.skirt:
        lift = turn_x((pose.legs[0].forward + pose.legs[1].forward) / 2)
        half_m = outfit.skirt_length_m / 2
        radii = 0.19 * outfit.girth, 0.15 * outfit.girth, half_m
        solids.append(rod(lift @ (0, 0, 0.04 - half_m), radii, outfit.skirt, lift))
    return moved(solids, turn_x(-pose.topple) @ turn_z(pose.twist)) if pose.topple else solids


def afloat(solids: list[Solid], freeboard_m: float) -> list[Solid]:
    """Put the middle of a body's head that far above the water, and its chest at the origin."""
    x, y, z = solids[0].centre
    return moved(solids, shift=(-x / 2, -y / 2, freeboard_m - z))


def _head(outfit: Outfit, spine: Array, nod_rad: float) -> list[Solid]:
    neck, frame = spine @ (0, 0.01, 0.58), spine @ turn_x(-nod_rad)

    def part(offset: tuple[float, ...], radii: tuple[float, ...], paint: Paint) -> Solid:
        return ball(neck + frame @ offset, radii, paint, frame)

    solids = [
        part((0, 0.015, 0.11), (0.082, 0.098, 0.118), outfit.skin),
        part((0, -0.012, 0.145), (0.094, 0.108, 0.102), outfit.hair),
        part((0, 0, 0), (0.055, 0.055, 0.09), outfit.skin),
    ]
    if length_m := outfit.hair_length_m:
        solids.append(part((0, -0.07, 0.17 - length_m), (0.105, 0.08, length_m), outfit.hair))
    if outfit.hat:
        solids.append(part((0, 0.005, 0.175), (0.105, 0.125, 0.09), outfit.hat))
        if outfit.brim_m:
            solids.append(part((0, 0, 0.18), (outfit.brim_m, outfit.brim_m, 0.025), outfit.hat))
    if outfit.umbrella:
        solids.append(part((0.08, 0.03, 0.4), (0.47, 0.47, 0.14), outfit.umbrella))
    return solids


def _trunk(outfit: Outfit, spine: Array) -> list[Solid]:
    girth = outfit.girth
    solids = [
        rod(spine @ (0, 0, 0.25), (0.16 * girth, 0.11 * girth, 0.21), outfit.top, spine),
        ball(spine @ (0, 0, 0.45), (0.2 * girth**0.7, 0.115 * girth, 0.115), outfit.top, spine),
        ball((0, -0.01, 0), (0.17 * girth, 0.12 * girth, 0.14), outfit.trousers),
    ]
    if outfit.backpack:
        solids.append(ball(spine @ (0, -0.17, 0.29), (0.165, 0.13, 0.24), outfit.backpack, spine))
    if jacket := outfit.life_jacket:
        solids += [
            ball(spine @ (side * 0.1, 0.07, 0.38), (0.125, 0.15, 0.24), jacket, spine)
            for side in (-1, 1)
        ]
        solids.append(ball(spine @ (0, -0.09, 0.46), (0.19, 0.1, 0.2), jacket, spine))
    return solids


def _bone(start: Array, frame: Array, length_m: float, radius_m: float, paint: Paint) -> Solid:
    radii = radius_m, radius_m, length_m / 2 + 1.3 * radius_m
    return ball(start - frame[:, 2] * (length_m / 2), radii, paint, frame)


def _arm(outfit: Outfit, spine: Array, side: int, limb: Limb) -> list[Solid]:
    shoulder = spine @ (side * 0.185 * outfit.girth**0.7, 0, 0.47)
    upper = spine @ turn_y(-side * limb.out) @ turn_x(limb.forward)
    elbow = shoulder - upper[:, 2] * _UPPER_ARM_M
    lower = upper @ turn_x(limb.bend)
    hand = elbow - lower[:, 2] * (_FOREARM_M + 0.04)
    solids = [
        _bone(shoulder, upper, _UPPER_ARM_M, 0.058 * outfit.girth, outfit.sleeve),
        _bone(elbow, lower, _FOREARM_M, 0.046 * outfit.girth, outfit.forearm),
        ball(hand, (0.036, 0.045, 0.075), outfit.skin, lower),
    ]
    if outfit.bag and side > 0:
        solids.append(block(hand - (0, 0, 0.16), (0.06, 0.15, 0.14), outfit.bag))
    return solids


def _leg(outfit: Outfit, side: int, limb: Limb) -> list[Solid]:
    thigh = turn_y(-side * limb.out) @ turn_x(limb.forward)
    hip = np.array((side * 0.085 * outfit.girth, 0, -0.02))
    knee = hip - thigh[:, 2] * _THIGH_M
    shin = thigh @ turn_x(-limb.bend)
    ankle = knee - shin[:, 2] * _SHIN_M
    calf_m = (0.058 if outfit.shin is outfit.skin else 0.07) * outfit.girth
    return [
        _bone(hip, thigh, _THIGH_M, 0.092 * outfit.girth, outfit.trousers),
        _bone(knee + shin[:, 2] * 0.04, shin, _SHIN_M + 0.03, calf_m, outfit.shin),
        ball(ankle + shin @ (0, 0.05, -0.02), (0.052, 0.135, 0.05), outfit.shoes, shin),
    ]
