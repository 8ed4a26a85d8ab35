from pathlib import Path

from benchmarks.figures.page import render_page


def test_the_figures_page_is_what_the_stored_results_give():
    page = Path(__file__).parents[1] / "docs" / "figures.md"
    assert page.read_text("utf-8") == render_page(), "run `make page`"
