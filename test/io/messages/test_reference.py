from pathlib import Path

from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.reference import reference_page


def test_the_page_is_current():
    page = Path(__file__).parents[3] / "docs" / "topics.md"
    assert page.read_text(encoding="utf-8") == reference_page(), (
        "run: python -m drone_autonomy.io.messages.reference > docs/topics.md"
    )


def test_every_topic_has_a_row():
    names = [each.name for each in vars(topics).values() if isinstance(each, topics.Topic)]
    page = reference_page()
    assert [name for name in names if f"\n| `{name}` |" not in page] == []
