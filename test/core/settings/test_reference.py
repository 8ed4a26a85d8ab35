from pathlib import Path

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten
from drone_autonomy.core.settings.reference import reference_page


def test_the_page_is_current():
    page = Path(__file__).parents[3] / "docs" / "settings.md"
    assert page.read_text(encoding="utf-8") == reference_page(), (
        "run: python -m drone_autonomy.core.settings.reference > docs/settings.md"
    )


def test_every_setting_has_a_row_with_a_meaning():
    rows = [line for line in reference_page().splitlines() if line.startswith("| `")]
    assert len(rows) == len(flatten(Settings()))
    assert [row for row in rows if row.endswith("|  |")] == []
