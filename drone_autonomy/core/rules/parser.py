"""EARS sentences to rules. The grammar finds the clauses, and the vocabulary their meaning."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from lark import Lark, Token
from lark.exceptions import UnexpectedCharacters, UnexpectedToken

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.rules import hints
from drone_autonomy.core.rules.conditions import (
    AllOf,
    AnyOf,
    Condition,
    Not,
    Test,
    assuming,
    tests_in,
)
from drone_autonomy.core.rules.hints import key
from drone_autonomy.core.rules.machine import (
    CAUTIONS,
    DRONE_EVENTS,
    PRIORITIES,
    RESTRAINTS,
    TRACKS,
    Act,
    Event,
    clash,
)
from drone_autonomy.core.rules.rule_book import Rule, RuleBook
from drone_autonomy.core.rules.vocabulary import (
    CANDIDATE_FACTS,
    QUANTITIES,
    RELATIONS,
    STATES,
    SYNONYMS,
    THRESHOLDS,
    TRIGGERS,
    UNKNOWABLE,
)

MAX_RULES = 200
MAX_WORDS = 300
MAX_NESTING = 8

_GRAMMAR = r"""
start: rule*
rule: NAME clause* phrase "shall"i acts "."?
clause: (WHEN | WHILE | WHERE | IF) _condition ("," | "then"i | "," "then"i)
_condition: _term | all_of | any_of
all_of: _term ("and"i _term)+
any_of: _term ("or"i _term)+
_term: phrase | "(" _condition ")"
acts: act (("," | "and"i | "," "and"i) act)*
act: phrase ("saying"i TEXT)?
phrase: (WORD | NUMBER | SIGN)+

WHEN: "when"i
WHILE: "while"i
WHERE: "where"i
IF: "if"i
NAME.2: /[a-z][a-z0-9_-]{0,39}[^\S\n]*:/i
WORD: /[a-z][a-z0-9_-]*/i
NUMBER: /-?[0-9]*\.?[0-9]+/
SIGN: /[<>]=?/
TEXT: /["\u201c][^"\u201d\n]{1,200}["\u201d]/
%ignore /\s+/
%ignore /#[^\n]*/
"""
_KEYWORDS = ("when", "while", "where", "if", "then", "shall", "and", "or", "saying")
_COMPARISON = re.compile(rf"(.+?) (?:is )?({'|'.join(RELATIONS)}|[<>]=?) (\S+)( m)?")
_DRONE_ACTS = {*PRIORITIES, *CAUTIONS}
_PILOT_ACTS = {*PRIORITIES, Act.STOP, Act.RESUME, Act.CARRY_ON}
_CANDIDATE_ACTS = set(Act) - set(CAUTIONS)
_ALLOWED = {
    **dict.fromkeys(DRONE_EVENTS, _PILOT_ACTS),
    Event.ALWAYS: _DRONE_ACTS,
}


class _MistakeError(Exception):
    """A mistake at a token, before the file's name is known."""

    def __init__(self, token: Any, message: str) -> None:
        super().__init__(f"line {token.line}, column {token.column}: {message}")


def parse_rules(text: str, source: str = "the rules") -> RuleBook:
    """Parse a rule file. A mistake is named by its line and column."""
    text = "\n".join(text.splitlines())
    try:
        _check_tokens(text)
        rules: dict[str, Rule] = {}
        tree: Any = _lark().parse(text)
        for node in tree.children:
            rule = _rule(node, text)
            if rules.setdefault(rule.name.upper(), rule) is not rule:
                raise _MistakeError(node.children[0], f"there are two rules named {rule.name}")
    except UnexpectedCharacters as error:
        mistake = _MistakeError(error, f"{text[error.pos_in_stream or 0]!r} has no meaning here")
    except UnexpectedToken as error:
        mistake = _unexpected(error)
    except _MistakeError as error:
        mistake = error
    else:
        return RuleBook(text, tuple(rules.values()))
    raise InputError(f"{source}, {mistake}")


@cache
def _lark() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", propagate_positions=True, maybe_placeholders=False)


def _by_key(phrases: Iterable[str]) -> dict[str, str]:
    return {key(phrase.split()): phrase for phrase in phrases}


_ACTS = _by_key(act.value for act in Act)
_CONDITIONS = _by_key([*STATES, *TRIGGERS]) | {key(k.split()): v for k, v in SYNONYMS.items()}
_NEGATIVES = [
    re.sub(" is( a)? ", lambda m: " is no " if m[1] else " is not ", each, count=1)
    for each in STATES
]
_QUANTITIES = _by_key(QUANTITIES)
_WORDS = sorted(
    {
        *" ".join([*Act, *_ACTS, *STATES, *TRIGGERS, *QUANTITIES, *RELATIONS, *THRESHOLDS]).split(),
        *(*_KEYWORDS, *hints.ARTICLES, "not", "no", "m"),
    }
)


def _check_tokens(text: str) -> None:
    """Find a misspelt word before it derails the grammar, and hold the file to its limits."""
    rules = words = depth = 0
    for token in _lark().lex(text):
        if token.type == "NAME":
            rules, words, depth = rules + 1, 0, 0
        words, depth = words + 1, depth + (token == "(") - (token == ")")
        if words > MAX_WORDS:
            raise _MistakeError(token, f"a rule holds at most {MAX_WORDS} words")
        at = token.start_pos or 0
        if token == "," and re.fullmatch(r"\d,\d", text[at - 1 : at + 2]):
            raise _MistakeError(token, "a number takes a decimal point, not a comma")
        if rules > MAX_RULES:
            raise _MistakeError(token, f"a file holds at most {MAX_RULES} rules")
        if depth > MAX_NESTING:
            raise _MistakeError(token, f"brackets nest at most {MAX_NESTING} deep")
        if token.type == "WORD" and token.lower() not in _WORDS:
            if re.fullmatch(r"[A-Z]+[0-9][\w-]*", token):
                raise _MistakeError(token, f"a colon must follow the rule's name: '{token}:'")
            word = token[:80].lower()
            raise _MistakeError(token, f"unknown word '{word}'; {hints.for_word(word, _WORDS)}")


def _unknown(tokens: Sequence[Token], kind: str, hint: str) -> _MistakeError:
    return _MistakeError(tokens[0], f"unknown {kind} '{' '.join(tokens)[:80].lower()}'; {hint}")


def _unexpected(error: Any) -> _MistakeError:
    return _MistakeError(error.token, _advice(error.token, set(error.expected)))


def _advice(token: Token, expected: set[str]) -> str:
    if token.type in ("AND", "OR") and {"AND", "OR"} & expected:
        return "'and' and 'or' need brackets when they are mixed"
    if token.type in ("$END", "NAME", "DOT"):
        return "the rule is unfinished: it ends with 'the drone shall' and what to do"
    if "NAME" in expected and "WORD" not in expected:
        return "a rule opens with its name, such as 'AR4:'"
    if token.type in ("SHALL", "WHEN", "WHILE", "WHERE", "IF"):
        return f"a comma must end the clause that comes before '{token}'"
    return f"did not expect '{token}' here"


def _rule(node: Any, text: str) -> Rule:
    name, *clauses, subject, response = node.children
    if key(subject.children) != "drone":
        raise _MistakeError(subject.children[0], "only 'the drone' can come before 'shall'")
    condition: Condition = AllOf(tuple(map(_clause, clauses)))
    acts = tuple(_act(child) for child in response.children)
    if set(acts) & {*TRACKS, *RESTRAINTS}:
        condition = assuming(condition, UNKNOWABLE, met=set(acts).isdisjoint(TRACKS))
    if pair := clash(acts):
        raise _MistakeError(name, f"the drone cannot both {pair[0].value} and {pair[1].value}")
    messages = [token[1:-1] for act in response.children for token in act.children[1:]]
    sentence = re.sub(r'(?m)^([^"#\n]*)#.*', r"\1", text[name.end_pos : node.meta.end_pos])
    return Rule(
        name=name.rstrip(":").strip(),
        line=name.line,
        sentence=" ".join(sentence.split()),
        events=_events(name, condition, acts),
        condition=condition,
        acts=acts,
        message=" ".join(messages),
    )


def _triggers(condition: Condition) -> frozenset[Event]:
    return frozenset(test.value for test in tests_in(condition) if test.fact == "event")


def _events(name: Token, condition: Condition, acts: Sequence[Act]) -> frozenset[Event]:
    """Find the events of a rule. With no trigger, it is about the drone or each candidate seen."""
    of_candidate = any(test.fact in CANDIDATE_FACTS for test in tests_in(condition))
    of_drone = not of_candidate and set(acts) <= _DRONE_ACTS
    if of_candidate and set(acts) == {Act.ASK_FIRST} and not _triggers(condition):
        return frozenset([Event.JUDGED])
    events = _triggers(condition) or frozenset([Event.ALWAYS if of_drone else Event.SEEN])
    for event in sorted(events):
        if of_candidate and event in DRONE_EVENTS:
            raise _MistakeError(name, f"there is no candidate to speak of when {event.value}")
        for act in acts:
            if act not in _ALLOWED.get(event, _CANDIDATE_ACTS):
                alone = ": give that a rule of its own, with 'While'" * (act is Act.ASK_FIRST)
                raise _MistakeError(name, f"the drone cannot {act.value} when {event.value}{alone}")
    return events


def _clause(node: Any) -> Condition:
    keyword, body = node.children
    condition = _condition(body)
    if keyword.type in ("WHILE", "WHERE") and _triggers(condition):
        raise _MistakeError(keyword, f"'{keyword}' takes a state; an event needs 'when' or 'if'")
    return condition


def _condition(node: Any) -> Condition:
    if node.data == "phrase":
        return _phrase(node.children)
    parts = tuple(map(_condition, node.children))
    if node.data == "all_of":
        return AllOf(parts)
    if len({bool(_triggers(part)) for part in parts}) > 1:
        raise _MistakeError(node.meta, "'or' joins events with events, or states with states")
    return AnyOf(parts)


def _phrase(tokens: list[Token]) -> Condition:
    spelt = key(tokens)
    if comparison := _COMPARISON.fullmatch(spelt):
        return _comparison(tokens, *comparison.groups())
    if phrase := _CONDITIONS.get(spelt):
        return TRIGGERS.get(phrase) or STATES[phrase]
    positive = _CONDITIONS.get(re.sub(r"(?:^|(?<= is ))not? ", "", spelt), "")
    if positive in STATES:
        return Not(STATES[positive])
    if any(token.type == "NUMBER" for token in tokens):
        raise _unknown(tokens, "comparison", hints.HOW_TO_COMPARE)
    raise _unknown(tokens, "phrase", hints.for_phrase(spelt, [*STATES, *_NEGATIVES, *TRIGGERS]))


def _comparison(tokens: list[Token], subject: str, relation: str, bound: str, unit: str) -> Test:
    if subject not in _QUANTITIES:
        is_negated = subject.endswith(" not")
        hint = hints.HOW_TO_COMPARE if is_negated else hints.for_phrase(subject, QUANTITIES)
        raise _unknown(tokens, "comparison", hint)
    name = _QUANTITIES[subject]
    quantity, relation = QUANTITIES[name], RELATIONS.get(relation, relation)
    if unit and not quantity.fact.endswith("_m"):
        raise _MistakeError(tokens[-1], f"{name} is not measured in metres")
    if THRESHOLDS.get(bound) == quantity.fact:
        return Test(quantity.fact, relation=relation, threshold=bound)
    number = next((token for token in tokens if token.type == "NUMBER"), None)
    if number is None:
        raise _MistakeError(tokens[-1], f"{name} cannot be compared with '{bound}'")
    if not 0 <= float(number) <= min(quantity.most, 1e9):
        span = "between 0 and 1" if quantity.most == 1 else "between 0 and a billion"
        raise _MistakeError(number, f"{name} lies {span}")
    return Test(quantity.fact, float(number), relation)


def _act(node: Any) -> Act:
    phrase, *message = node.children
    tokens = phrase.children
    if key(tokens) not in _ACTS:
        raise _unknown(tokens, "response", hints.for_response(key(tokens), _ACTS.values()))
    act = Act(_ACTS[key(tokens)])
    if message and act not in PRIORITIES:
        raise _MistakeError(message[0], "only an alert or a notice can be 'saying' something")
    return act
