"""`safety-case`, as users run it."""

import hashlib
import subprocess
import sys

import pytest

from drone_autonomy.core.detection.bundle import Bundle
from drone_autonomy.core.rules.loading import SHIPPED_RULES
from test.ground.ground_station import chromium
from test.lab.safety.current import current_evidence

RECKLESS = "--set=decision.detect_threshold=0.02", "--set=decision.alert_threshold=0.01"
MARKUP = "<img src=x onerror=alert(1)>"
PLAIN_INSTALL = """
import runpy, sys
extras = "torch", "sklearn", "matplotlib", "pycocotools", "threadpoolctl", "rclpy"
sys.modules.update(dict.fromkeys(extras))
runpy.run_module("drone_autonomy", run_name="__main__")
"""


def safety_case(out, *arguments, status):
    command = [sys.executable, "-c", PLAIN_INSTALL, "safety-case", "--out", out, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=280, check=False)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def page_of(out):
    return (out / "safety-case.html").read_text(encoding="utf-8")


def test_the_defaults_pass_and_reckless_thresholds_replace_the_page_only_when_asked(tmp_path):
    evidence = f"--evidence={current_evidence(tmp_path)}"
    assert "The top goal is unsupported" in safety_case(tmp_path, evidence, status=0).stdout
    page = page_of(tmp_path)
    assert Bundle.open().digest in page
    assert hashlib.sha256(SHIPPED_RULES.read_bytes()).hexdigest() in page
    assert "not shown to be safe" in page

    assert "--overwrite" in safety_case(tmp_path, *RECKLESS, status=2).stderr
    assert page_of(tmp_path) == page
    done = safety_case(tmp_path, *RECKLESS, evidence, "--overwrite", status=1)
    assert "contradicted  G4.2" in done.stdout
    assert "Do not fly" in page_of(tmp_path)


def test_stale_evidence_passes_no_thresholds(tmp_path):
    bold = "--set=decision.detect_threshold=0.36", "--set=detector.max_detections=299"
    assert "have no current evidence" in safety_case(tmp_path, *bold, status=1).stdout
    assert "Do not fly" in page_of(tmp_path)


@pytest.fixture(scope="module")
def failing_rules(tmp_path_factory):
    """Write the case for a rule file that has markup in its name and text, and no AR2."""
    out = tmp_path_factory.mktemp("case")
    rules = SHIPPED_RULES.read_text(encoding="utf-8").split("\n\n")
    kept = [f"# </pre>{MARKUP}", *(rule for rule in rules if not rule.startswith("AR2"))]
    (out / MARKUP).write_text("\n\n".join(kept), encoding="utf-8")
    safety_case(out, f"--set=decision.rules={out / MARKUP}", status=1)
    return out


def test_failing_rules_give_the_page_with_a_counter_example_and_their_text_as_text(failing_rules):
    page = page_of(failing_rules)
    assert "no rule handles this" in page
    assert "<img" not in page
    assert page.count("&lt;img src=x") == 2


@pytest.mark.heavy
def test_in_a_browser_the_page_fetches_nothing_and_each_text_fits_its_shape(failing_rules):
    with chromium() as browser:
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((failing_rules / "safety-case.html").as_uri())
        fits = page.eval_on_selector_all(
            ".element",
            """all => all.map(each => {
                const shape = each.querySelector(".shape"), text = each.querySelector(".words");
                const {x, y, width, height} = text.getBBox();
                const rim = [[x, 0], [x + width, 0], [0, y], [0, y + height]];
                const inside = point => shape.isPointInFill(new DOMPoint(...point));
                return [text.textContent, rim.every(inside)];
            })""",
        )
        page.click(".figure a[href='#G1.3'] .solution")
        assert page.get_attribute("tr:target", "data-status") == "contradicted"
        page.set_viewport_size({"width": 390, "height": 844})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert len(requests) == 1
    assert len(fits) > 80
    assert [text for text, inside in fits if not inside] == []
