import subprocess
import sys
from importlib.metadata import version

import pytest


@pytest.mark.parametrize(
    ("arguments", "said"),
    [([], "replay"), (["rules"], "explain"), (["--version"], version("drone_autonomy"))],
)
def test_a_newcomers_first_tries_are_answered(arguments, said):
    command = [sys.executable, "-m", "drone_autonomy", *arguments]
    assert said in subprocess.check_output(command, text=True, timeout=60)
