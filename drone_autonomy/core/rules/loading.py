"""Reads a rule file, and lets none through that fails its check."""

from functools import lru_cache
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.rules.checker import ALL_CAN_FIRE, CheckResult, check
from drone_autonomy.core.rules.parser import parse_rules
from drone_autonomy.core.rules.rule_book import RuleBook, thresholds_of
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.settings.files import read_text

SHIPPED_RULES = Path(__file__).with_name("requirements.ears")

_parse = lru_cache(maxsize=8)(parse_rules)


def rules_path(settings: DecisionSettings) -> Path:
    return Path(settings.rules) if settings.rules else SHIPPED_RULES


def read_rules(path: Path) -> RuleBook:
    """Parse a rule file, and leave it unchecked."""
    return _parse(read_text(path), str(path))


def load_rules(settings: DecisionSettings, text: str | None = None) -> RuleBook:
    """Give the rules that the settings name, or those in `text`, proved for these settings."""
    path = rules_path(settings)
    book = read_rules(path) if text is None else _parse(text)
    if findings := check_rules(book, settings).findings:
        claim, example = findings[0]
        source = path if text is None else "the recorded rule file"
        raise InputError(
            f"{source} fails its check ({claim}). {example} See `drone-autonomy rules check`."
        )
    return book


@lru_cache(maxsize=64)
def check_rules(
    book: RuleBook, settings: DecisionSettings, detect: float | None = None
) -> CheckResult:
    return check(book, thresholds_of(settings, detect))


def is_safe_at(book: RuleBook, settings: DecisionSettings, detect: float) -> bool:
    """Say whether the proof still holds under the operator's own `detect_threshold`."""
    if not 0 < detect <= 1:
        return False
    findings = check_rules(book, settings, detect).findings
    return all(finding.claim == ALL_CAN_FIRE for finding in findings)
