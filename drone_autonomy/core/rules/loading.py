"""Reads a rule file, and lets none through that fails its check."""

import re
from functools import lru_cache
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.rules.checker import ALL_CAN_FIRE, CheckResult, check
from drone_autonomy.core.rules.machine import Act, Event
from drone_autonomy.core.rules.parser import parse_rules
from drone_autonomy.core.rules.rule_book import RuleBook, thresholds_of
from drone_autonomy.core.rules.vocabulary import UNMEASURED
from drone_autonomy.core.settings.decision import DecisionSettings, threshold_fault
from drone_autonomy.core.settings.files import read_text

SHIPPED_RULES = Path(__file__).with_name("requirements.ears")

_parse = lru_cache(maxsize=8)(parse_rules)


def rules_path(settings: DecisionSettings) -> Path:
    return Path(settings.rules) if settings.rules else SHIPPED_RULES


def read_rules(path: Path) -> RuleBook:
    """Parse a rule file, bring one of release 0.2 up to date, and leave it unchecked."""
    book = _parse(read_text(path), str(path))
    if not book.rules:
        raise InputError(f"{path} holds no rules")
    for rule in book.rules:
        if tag := next((tag for tag in UNMEASURED if tag in rule.reads), None):
            raise InputError(
                f"{path}, line {rule.line}: {tag} cannot be told from real pictures, so no rule "
                "can read it; 'uncertainty' and 'expected recall' rise and fall with any cause"
            )
    return book if book.on[Event.UNLINKED] else _parse(_upgraded(book.text), str(path))


def _upgraded(text: str) -> str:
    """Make the two changes by which the shipped file has left that of release 0.2."""
    sounding = re.sub(
        r"(?i)(track\s+it\s+and\s+)notify\s+the\s+operator", rf"\1{Act.ALERT_HIGH.value}", text
    )
    (added,) = read_rules(SHIPPED_RULES).on[Event.UNLINKED]
    return f"{sounding}\n\n{added.name}: {added.sentence}"


def load_rules(settings: DecisionSettings, recorded: str | None = None) -> RuleBook:
    """Give the rules that the settings name, proved for these settings.

    `recorded` rules are taken as they flew, though a later release may ask more of a rule file.
    """
    if recorded is not None:
        return _parse(recorded)
    path = rules_path(settings)
    book = read_rules(path)
    if findings := check_rules(book, settings).findings:
        claim, example = findings[0]
        raise InputError(
            f"{path} fails its check ({claim}). {example} See `drone-autonomy rules check`."
        )
    return book


@lru_cache(maxsize=64)
def check_rules(
    book: RuleBook, settings: DecisionSettings, detect: float | None = None
) -> CheckResult:
    return check(book, thresholds_of(settings, detect))


def override_fault(book: RuleBook, settings: DecisionSettings, detect: float) -> str:
    """Say why the operator's own `detect_threshold` is refused, if it is."""
    if fault := threshold_fault(detect, settings.alert_threshold):
        return fault
    before = {ALL_CAN_FIRE, *(finding.claim for finding in check_rules(book, settings).findings)}
    findings = check_rules(book, settings, detect).findings
    broken = [claim for claim, _ in findings if claim not in before]
    return f"at {detect:g} the rules fail their check ({broken[0]})" if broken else ""
