"""What to say of a word or phrase that the rule language lacks.

A hint is offered only where it cannot change the meaning: for a slip in spelling, or for words
that were left out. "Not track" is never answered with "track it".
"""

import difflib
import re
from collections.abc import Iterable

from drone_autonomy.core.rules.vocabulary import RELATIONS

ARTICLES = ("a", "an", "the")
SEE_WORDS = "`drone-autonomy rules words` lists all that a rule can say"
HOW_TO_FORBID = (
    "a rule says what the drone does, not what it avoids: to keep it from tracking on its own, "
    "write 'ask before tracking'"
)
HOW_TO_COMPARE = f"a quantity is {', is '.join(RELATIONS)} a number, or is unknown"
LEAST_LIKENESS = 0.75
_NEGATIONS = frozenset({"not", "no", "never", "cannot", "dont", "neither", "nor", "avoid"})
_NEGATING_PREFIX = re.compile("(un|dis|non|in|mis)-?")


def key(words: Iterable[str]) -> str:
    """Spell a phrase in the one way by which it is looked up."""
    spelt = (word.lower().replace("-priority", " priority") for word in words)
    return " ".join("candidate" if w == "it" else w for w in spelt if w not in ARTICLES)


def for_word(word: str, known: Iterable[str]) -> str:
    if word in _NEGATIONS:
        return f"a state is turned round with 'is not', and {HOW_TO_FORBID}"
    alike = difflib.get_close_matches(word, known, cutoff=LEAST_LIKENESS)
    meant = [each for each in alike if not _are_opposites(word, each)]
    return f"did you mean '{meant[0]}'?" if meant else SEE_WORDS


def for_response(text: str, known: Iterable[str]) -> str:
    return HOW_TO_FORBID if _NEGATIONS & _words(text) else for_phrase(text, known)


def for_phrase(text: str, known: Iterable[str]) -> str:
    """Offer the shortest phrases that hold every one of its words."""
    whole = [phrase for phrase in known if _words(text) <= _words(phrase)]
    fewest = min((len(_words(phrase)) for phrase in whole), default=0)
    meant = [f"'{phrase}'" for phrase in whole if len(_words(phrase)) == fewest]
    return f"did you mean {' or '.join(meant)}?" if 0 < len(meant) <= 3 else SEE_WORDS


def _words(phrase: str) -> set[str]:
    return set(key(phrase.split()).split())


def _are_opposites(one: str, other: str) -> bool:
    prefixes = (_NEGATING_PREFIX.match(one), _NEGATING_PREFIX.match(other))
    return bool(prefixes[0]) != bool(prefixes[1])
