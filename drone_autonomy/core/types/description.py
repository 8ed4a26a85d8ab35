"""What the missing person wears, read from the operator's words."""

import re
from dataclasses import dataclass
from enum import Enum
from itertools import chain
from typing import NamedTuple

LONGEST_TEXT = 300


class Colour(NamedTuple):
    """The hues in degrees, saturations and values that a word covers, as seen from the air."""

    hue: tuple[float, float] = (0, 360)
    saturation: tuple[float, float] = (0.25, 1)
    value: tuple[float, float] = (0.25, 1)


class Part(Enum):
    """Where on the body a garment is."""

    UPPER = "upper"
    LOWER = "lower"
    ANYWHERE = "anywhere"


class Garment(NamedTuple):
    """One thing to look for, in any of its colours."""

    words: str
    colours: tuple[Colour, ...]
    part: Part


@dataclass(frozen=True)
class Description:
    """The garments to look for, and the words that could not be used."""

    text: str = ""
    garments: tuple[Garment, ...] = ()
    unused: tuple[str, ...] = ()

    @property
    def reading(self) -> str:
        """Tell the operator how their words were taken."""
        if not self.garments:
            return ""
        unused = f" Not used: {', '.join(self.unused)}." if self.unused else ""
        return f"Looking for: {', '.join(each.words for each in self.garments)}.{unused}"


# Neighbours overlap, as people's words do: one searcher's pink is another's lilac.
_COLOURS = {
    "red scarlet crimson": Colour((-18, 12), (0.42, 1), (0.3, 1)),
    "maroon burgundy": Colour((-30, 10), (0.3, 1), (0.15, 0.55)),
    "orange": Colour((14, 38), (0.5, 1), (0.5, 1)),
    "yellow gold mustard": Colour((38, 72), (0.4, 1), (0.5, 1)),
    "hi-vis fluorescent neon": Colour((10, 90), (0.55, 1), (0.62, 1)),
    "green lime": Colour((74, 165), (0.28, 1), (0.2, 1)),
    "olive khaki camouflage camo": Colour((40, 100), (0.2, 0.8), (0.2, 0.7)),
    "turquoise teal cyan aqua": Colour((160, 195)),
    "blue": Colour((190, 250), (0.3, 1)),
    "denim": Colour((198, 245), (0.18, 0.75), (0.18, 0.8)),
    "navy": Colour((205, 255), (0.28, 1), (0.08, 0.42)),
    "purple violet lilac": Colour((255, 312), (0.22, 1), (0.2, 1)),
    "pink magenta": Colour((283, 348), (0.18, 1), (0.55, 1)),
    "brown": Colour((12, 42), (0.3, 1), (0.18, 0.52)),
    "beige tan cream": Colour((25, 58), (0.14, 0.42), (0.55, 1)),
    "white": Colour(saturation=(0, 0.14), value=(0.72, 1)),
    "grey gray silver": Colour(saturation=(0, 0.13), value=(0.32, 0.68)),
    "black charcoal": Colour(saturation=(0, 0.45), value=(0, 0.2)),
}
_SHADES = {
    "dark": Colour(saturation=(0, 1), value=(0, 0.28)),
    "light pale": Colour(saturation=(0, 0.35), value=(0.65, 1)),
    "bright": Colour(saturation=(0.55, 1), value=(0.6, 1)),
}
_PARTS = {
    "top shirt t-shirt tee blouse polo jersey jumper sweater sweatshirt pullover hoodie hoody "
    "fleece cardigan jacket coat raincoat anorak parka vest gilet lifejacket pfd": Part.UPPER,
    "trousers pants jeans shorts trunks leggings joggers sweatpants bottoms skirt": Part.LOWER,
    "clothes clothing dress suit overalls tracksuit swimsuit wetsuit drysuit uniform "
    "backpack rucksack": Part.ANYWHERE,
}
COLOURS, SHADES = (
    {word: colour for words, colour in table.items() for word in words.split()}
    for table in (_COLOURS, _SHADES)
)
PARTS = {word: part for words, part in _PARTS.items() for word in words.split()}
USUAL_COLOURS = {
    "jeans": ("denim",),
    "wetsuit": ("black",),
    "lifejacket": ("hi-vis", "red"),
    "pfd": ("hi-vis", "red"),
}
_TOO_SMALL = re.compile(
    r"(hair|eye|skin|beard|hat|cap|beanie|helmet|scarf|glove|sock|shoe|boot|trainer|sneaker|bag"
    r"|glasses|male|female|man|woman|boy|girl)(s|e?d)?"
)
"""A colour that comes before one of these is not the colour of the clothes."""
_SPELLINGS = {
    r"\bhi(gh)?\W?vi[sz](ibility)?\b": "hi-vis",
    r"\bt\W?shirt": "t-shirt",
    r"\blife\W?(jacket|vest)": "lifejacket",
    r"\bwet\Wsuit": "wetsuit",
    r"\bnavy\Wblue": "navy",
    r"\boff\Wwhite": "white",
    r"n['\u2019`]t\b|\b(?:(is|was|are|were|does|did|has|had)nt)\b": r"\1 not",
    r"\b(rather than|instead of|other than|anything but|apart from|no longer)\b": "not",
}
_FILLERS = {"a", "an", "the", "and", "or", "in", "with", "over", "wearing", "wears", "all"}
_NEGATIONS = {"no", "not", "non", "none", "never", "neither", "nor", "without", "except", "minus"}
_SHED = {"left", "removed", "off", "lost", "dropped", "found", "discarded", "forgot"}
"""A clause with one of these tells of clothes that may no longer be worn."""


def read_description(text: str) -> Description:
    """Read words such as "red top, blue trousers". Raises ValueError if they name no colour."""
    text = " ".join(text.split())
    spelt = text.casefold()
    for pattern, word in _SPELLINGS.items():
        spelt = re.sub(pattern, word, spelt)
    garments: list[Garment] = []
    unused: list[str] = []
    for clause in re.split(r"[,;.]|\bbut\b", spelt):
        words = re.findall(r"hi-vis|t-shirt|\w+", clause)
        for phrase in _phrases(words):
            garment = None if _SHED.intersection(words) else _garment(phrase)
            garments += [garment] if garment else []
            strange = [word for word in phrase if not _is_known(word)]
            if left := " ".join(strange if garment else phrase):
                unused.append(left)
    if text and not garments:
        raise ValueError(
            f"{text!r} names no colour of clothing: write, say, 'red top, blue trousers'. "
            f"The colours are {', '.join(words.split()[0] for words in (*_COLOURS, *_SHADES))}"
        )
    return Description(text, tuple(dict.fromkeys(garments)), tuple(unused))


def _is_known(word: str) -> bool:
    return word in COLOURS or word in SHADES or word in PARTS


def _is_noun(word: str) -> bool:
    return word in PARTS or bool(_TOO_SMALL.fullmatch(word))


def _phrases(words: list[str]) -> list[list[str]]:
    """Cut a clause into one phrase for each thing: "red top", or "top red" if things come first."""
    known = [word for word in words if _is_known(word) or _is_noun(word)]
    nouns_lead = bool(known) and known[0] in PARTS and not _is_noun(known[-1])
    phrases: list[list[str]] = [[]]
    for index, word in enumerate(words):
        last = next((phrase for phrase in reversed(phrases) if phrase), [])
        if word in _NEGATIONS and not any(_is_known(w) or _is_noun(w) for w in words[index:]):
            # "Red jacket not worn": with nothing to deny after it, it denies what came before.
            phrases = [*phrases[:-2], [*chain(*phrases[-2:]), *words[index:]]]
            break
        if word == "or" and not phrases[-1] and _NEGATIONS.intersection(last):
            word = "nor"  # noqa: PLW2901
        if word in _NEGATIONS or (nouns_lead and _is_noun(word)):
            phrases.append([])
        if word not in _FILLERS:
            phrases[-1].append(word)
        if _is_noun(word) and not nouns_lead:
            phrases.append([])
    return phrases


def _garment(phrase: list[str]) -> Garment | None:
    if any(word in _NEGATIONS or _TOO_SMALL.fullmatch(word) for word in phrase):
        return None
    words = [word for word in phrase if _is_known(word)]
    noun = next((word for word in words if word in PARTS), "")
    colours = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word in COLOURS:
            colours.append(_shaded(COLOURS[word], before))
        elif word in SHADES and after not in COLOURS:
            colours.append(SHADES[word])
    colours = colours or [COLOURS[word] for word in USUAL_COLOURS.get(noun, ())]
    part = PARTS.get(noun, Part.ANYWHERE)
    return Garment(" ".join(words), tuple(colours), part) if colours else None


def _shaded(colour: Colour, shade: str) -> Colour:
    (dullest, fullest), (darkest, lightest) = colour.saturation, colour.value
    middle = (darkest + lightest) / 2
    if shade == "dark":
        return colour._replace(value=(darkest / 2, middle - 0.1))
    if shade in ("light", "pale"):
        return colour._replace(
            saturation=(dullest / 2, min(fullest, 0.55)), value=(middle, min(lightest + 0.15, 1))
        )
    return colour
