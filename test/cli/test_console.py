import json
import signal
import subprocess
import sys

import httpx
import pytest

from drone_autonomy.ground.search.record import Search
from test.ground.console.desk import add_photo
from test.waiting import PATIENCE_S

WITHOUT_ROS = """
import signal, sys
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
sys.modules["rclpy"] = None
from drone_autonomy.cli import main
main()
"""
RING = [[-86.251, 41.669], [-86.249, 41.669], [-86.25, 41.671], [-86.251, 41.669]]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP], ids=["^C", "terminal closed"])
def test_a_search_is_reviewed_with_no_ros_and_no_radio_and_its_files_follow(tmp_path, radio, stop):
    folder, area = tmp_path / "ridge #2", tmp_path / "area.geojson"
    with Search(folder) as search:
        name = add_photo(search, tmp_path / "photo.jpg", 0.5, 0)
    outline = {"type": "Polygon", "coordinates": [RING]}
    area.write_text(json.dumps({"type": "Feature", "geometry": outline, "properties": {}}))
    (tmp_path / "team.key").write_text("not a key")
    command = [sys.executable, "-c", WITHOUT_ROS, "console", folder, "--port", "0", "--area", area]
    command += [f"--set={each}" for each in radio]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as console:
        try:
            link = console.stdout.readline().split()[-1]
            with httpx.Client(base_url=link, trust_env=False, timeout=PATIENCE_S) as client:
                view = client.get("api/view").json()
                answer = {"action": "1", "verdict": "confirm", "views": view["card"]["views"]}
                assert client.post("api/answer", json=answer).json()["accepted"]
        finally:
            console.send_signal(stop)
    assert (console.returncode, "not a key" in view["radio_fault"]) == (0, True)
    assert f"{name},confirmed" in (folder / "finds.csv").read_text()
    assert name in (folder / "report.html").read_text()
    assert len(json.loads((folder / "summary.json").read_text())["segments"]) == 1
