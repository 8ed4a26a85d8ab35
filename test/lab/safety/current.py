"""The counts that 0.2.0 shipped, relabelled as if they were of today's bundle and settings."""

import json
from pathlib import Path

from drone_autonomy.core.detection.bundle import Bundle
from drone_autonomy.core.settings import Settings
from drone_autonomy.lab.safety.counts import shaping

FORMAT_1 = Path(__file__).with_name("data") / "evidence-1.json"
INT8 = json.loads(FORMAT_1.read_text())
INT8 |= {"bundle": Bundle.open().digest, "settings": shaping(Settings())}


def current_evidence(folder):
    (folder / "evidence.json").write_text(json.dumps(INT8))
    return folder
