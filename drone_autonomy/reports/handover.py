"""Everything that is made from a search's record: its exports, its summary and its report."""

import json
from typing import Any

from drone_autonomy.ground.exports import exports_of, write_exports
from drone_autonomy.ground.search.record import Search
from drone_autonomy.reports.destination import REPORT, SUMMARY
from drone_autonomy.reports.report import report_page
from drone_autonomy.reports.summary import summarise


def publish(search: Search) -> dict[str, Any]:
    """Bring the search's folder up to date with its record, and give what `summary.json` holds."""
    exports, finds = write_exports(search), search.finds.ranked()
    summary = summarise(search, finds, exports)
    search.files.write(SUMMARY, json.dumps(summary, indent=2).encode() + b"\n", guarded=False)
    search.files.write(REPORT, report_page(search, finds, summary, exports), guarded=False)
    return summary


def render_report(search: Search) -> bytes:
    """Give the report as the search stands, and write nothing."""
    exports, finds = exports_of(search), search.finds.ranked()
    return report_page(search, finds, summarise(search, finds, exports), exports)
