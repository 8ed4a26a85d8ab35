"""What is past a limit is refused in one line, within caps on memory and on CPU time."""

import resource
import subprocess
import sys

import PIL.Image
import pytest

RULE = "R{}: When the operator confirms, the drone shall track.\n\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def refusal(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    ending = subprocess.run(
        [sys.executable, "-m", "drone_autonomy", *map(str, arguments)],
        capture_output=True,
        text=True,
        check=False,
        timeout=120,
        preexec_fn=cap,
    )
    assert (ending.returncode, ending.stderr.count("\n")) == (2, 1), ending.stderr
    return ending.stderr


def test_too_many_pixels(tmp_path):
    PIL.Image.new("1", (20_000, 20_000)).save(tmp_path / "huge.png", compress_level=1)
    said = refusal("replay", tmp_path / "huge.png", "--out", tmp_path / "out")
    assert "20000x20000 is over the limit of 120 megapixels" in said


def test_too_many_bytes(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as sparse:
        sparse.truncate(2**30)
    assert "512 MiB" in refusal("replay", tmp_path / "huge.jpg", "--out", tmp_path / "out")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("".join(map(RULE.format, range(3000))), "at most 200 rules"),
        ("R: While " + "(" * 100_000, "at most 8 deep"),
    ],
    ids=["count", "nesting"],
)
def test_too_much_in_a_rule_file(tmp_path, text, limit):
    (tmp_path / "rules.ears").write_text(text)
    assert limit in refusal("rules", "check", tmp_path / "rules.ears")


@pytest.mark.parametrize("text", [BOMB, "- " * 90_000], ids=["aliases", "nesting"])
def test_too_much_in_a_yaml_file(tmp_path, text):
    path = tmp_path / "too much.yaml"
    path.write_text(text)
    assert path.name in refusal("rules", "check", "--config", path)
    path.write_text("- " + text.replace("\n", "\n  "))
    assert path.name in refusal("replay", tmp_path, "--out", tmp_path / "out", "--answers", path)
