"""What people look like and what they wear."""

import colorsys
from dataclasses import dataclass

from drone_autonomy.sim.fields import Rng, pick
from drone_autonomy.sim.figures.solids import Colour, Paint

_DARKEST_SKIN, _LIGHTEST_SKIN = (0.13, 0.17, 0.26), (0.68, 0.76, 0.95)


@dataclass(frozen=True)
class Outfit:
    """One person's colours and kit. Bare parts are painted as skin."""

    skin_tone: float
    skin: Paint
    hair: Paint
    top: Paint
    sleeve: Paint
    forearm: Paint
    trousers: Paint
    shin: Paint
    shoes: Paint
    girth: float = 1.0
    hair_length_m: float = 0.0
    skirt: Paint | None = None
    skirt_length_m: float = 0.4
    hat: Paint | None = None
    brim_m: float = 0.0
    backpack: Paint | None = None
    bag: Paint | None = None
    umbrella: Paint | None = None
    life_jacket: Paint | None = None


def hsv(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(hue % 1, saturation, value)
    return blue, green, red


def dark(rng: Rng) -> Colour:
    return hsv(rng.normal(0.62, 0.15), rng.uniform(0, 0.45), rng.uniform(0.04, 0.25))


def pale(rng: Rng) -> Colour:
    return hsv(rng.random(), rng.uniform(0, 0.14), 1 - 0.65 * rng.random() ** 1.8)


def muted(rng: Rng) -> Colour:
    hue = pick(rng, (0.6, 0.6, 0.58, 0.1, 0.1, 0.22)) + rng.normal(0, 0.02)
    return hsv(hue, rng.uniform(0.15, 0.6), rng.uniform(0.2, 0.72))


def vivid(rng: Rng) -> Colour:
    hue = rng.random() if rng.random() < 0.5 else pick(rng, (0, 0.97, 0.6)) + rng.normal(0, 0.03)
    return hsv(hue, rng.uniform(0.25, 0.95), rng.uniform(0.35, 1))


def safety(rng: Rng) -> Colour:
    return hsv(rng.uniform(-0.02, 0.17), rng.uniform(0.65, 0.95), rng.uniform(0.75, 1))


def any_colour(rng: Rng) -> Colour:
    return pick(rng, (dark, pale, muted, vivid), (0.27, 0.27, 0.12, 0.34))(rng)


def dull_colour(rng: Rng) -> Colour:
    return pick(rng, (dark, pale, muted, vivid), (0.48, 0.14, 0.31, 0.07))(rng)


def fabric(rng: Rng, colour: Colour, patterned: float = 0.35) -> Paint:
    """Return plain cloth or, with chance `patterned`, hoops, a print, a band or an open front."""
    if rng.random() > patterned:
        return Paint(colour)
    hoops, band, front = (0, 0, rng.uniform(6, 18)), (0, 0, 2.5), (2.5, 0, 0)
    stripes = pick(rng, (hoops, band, front, (0, 0, 0), (0, 0, 0)))
    return Paint(colour, any_colour(rng), stripes, rng.uniform(0.15, 0.45))


def skin_paint(tone: float) -> Paint:
    blue, green, red = (
        low + (high - low) * tone for low, high in zip(_DARKEST_SKIN, _LIGHTEST_SKIN, strict=True)
    )
    return Paint((blue, green, red), creases=0.3, gloss=0.12)


def _hair(rng: Rng) -> Paint:
    colour = hsv(rng.uniform(0.05, 0.11), rng.uniform(0.1, 0.55), 0.05 + 0.6 * rng.random() ** 5)
    return Paint(colour, creases=0.6, gloss=0.1)


def street_clothes(rng: Rng) -> Outfit:
    def sometimes(chance: float) -> Paint | None:
        return fabric(rng, any_colour(rng), 0.2) if rng.random() < chance else None

    tone = rng.random()
    skin = skin_paint(tone)
    top = skin if rng.random() < 0.02 else fabric(rng, any_colour(rng))
    trousers = top if rng.random() < 0.08 else fabric(rng, dull_colour(rng), 0.06)
    long_sleeves, skirted = rng.random() < 0.5, rng.random() < 0.18
    sleeve = pick(rng, (Paint(top.colour), skin, Paint(any_colour(rng))), (0.87, 0.07, 0.06))
    return Outfit(
        skin_tone=tone,
        skin=skin,
        hair=_hair(rng),
        top=top,
        sleeve=sleeve,
        forearm=sleeve if long_sleeves else skin,
        trousers=trousers,
        shin=skin if rng.random() < (0.5 if skirted else 0.18) else trousers,
        shoes=Paint(pick(rng, (dark, pale, any_colour))(rng)),
        girth=rng.uniform(0.9, 1.25) + 0.15 * long_sleeves * rng.random(),
        hair_length_m=rng.uniform(0.1, 0.22) * (rng.random() < 0.3),
        skirt=pick(rng, (top, top, trousers)) if skirted else None,
        skirt_length_m=rng.uniform(0.25, 0.75),
        hat=sometimes(0.16),
        brim_m=rng.uniform(0.13, 0.21) * (rng.random() < 0.3),
        backpack=fabric(rng, pick(rng, (dark, any_colour))(rng)) if rng.random() < 0.22 else None,
        bag=sometimes(0.16),
        umbrella=sometimes(0.035),
    )


def water_clothes(rng: Rng) -> Outfit:
    """Dress someone in a wetsuit, in swimwear, or in what they fell in with."""
    tone = rng.random() ** 0.7
    skin = skin_paint(tone)
    suit = fabric(rng, dark(rng), 0.2)._replace(gloss=rng.uniform(0.1, 0.5))
    top = pick(rng, (suit, skin, fabric(rng, any_colour(rng))), (0.3, 0.37, 0.33))
    trousers = suit if top is suit else Paint(pick(rng, (dull_colour, any_colour))(rng))
    long_limbs = top is not skin and rng.random() < 0.6
    jacket = Paint(safety(rng), pick(rng, (dark, pale, safety))(rng), (0, 0, 4), 0.3 * rng.random())
    if rng.random() < 0.15:
        jacket = jacket._replace(colour=any_colour(rng))
    return Outfit(
        skin_tone=tone,
        skin=skin,
        hair=_hair(rng),
        top=top,
        sleeve=top,
        forearm=top if long_limbs else skin,
        trousers=trousers,
        shin=trousers if long_limbs else skin,
        shoes=skin if rng.random() < 0.7 else Paint(dark(rng)),
        girth=rng.uniform(0.95, 1.25),
        hair_length_m=0.12 * (rng.random() < 0.2),
        hat=Paint(any_colour(rng), gloss=0.3) if rng.random() < 0.12 else None,
        life_jacket=jacket if rng.random() < 0.35 else None,
    )
