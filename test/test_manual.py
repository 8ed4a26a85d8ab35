"""What the manual links to and quotes must exist."""

import importlib.util
import re
from pathlib import Path

import pytest
import typer

from drone_autonomy.cli import build_app
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten, load_settings
from drone_autonomy.reports.answers import read_answers
from drone_autonomy.sim.scenario import load_scenario

ROOT = Path(__file__).parents[1]
DOCS = sorted(ROOT.glob("docs/*.md"))
CLI = typer.main.get_command(build_app())
FENCED = re.compile(r"^ *```.*?\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")
OWN_PATH = re.compile(r"(?<![\w/.])(?:benchmarks|config|docker|docs|drone_autonomy|test)/[\w/.-]*")
FILE_SUFFIXES = {"ears", "html", "json", "jsonl", "mcap", "md", "mp4", "png", "py", "yaml"}

each_page = pytest.mark.parametrize("page", [ROOT / "README.md", *DOCS], ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def quotes(page):
    """Give each code span, and each line of the code blocks."""
    blocks = "".join(FENCED.findall(page.read_text("utf-8"))).replace("\\\n", " ")
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]
    return spans + [line.strip() for line in blocks.splitlines()]


def quoted(page, pattern):
    return [found for quote in quotes(page) for found in re.findall(pattern, quote)]


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def options_of(command):
    own = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return own.union({"--help"}, *map(options_of, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    broken = [
        (path.name, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(DOCS) - {path for path, _ in links(ROOT / "README.md")} == set()


def test_every_command_is_shown():
    shown = {name for page in DOCS for name in quoted(page, r"drone-autonomy ([\w-]+)")}
    assert CLI.commands.keys() - shown == set()


@each_page
def test_commands_take_the_options_that_they_are_shown_with(page):
    for line in quoted(page, r"drone-autonomy ([^#|&]+)"):
        command, words = CLI, line.split()
        while hasattr(command, "commands") and words and not words[0].startswith("-"):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        assert set(OPTION.findall(line)) <= options_of(command), line


@each_page
def test_options_that_stand_alone_belong_to_a_command_or_a_benchmark(page):
    sources = "".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/**/*.py"))
    alone = set(quoted(page, f"^(?:[a-z-]+ )?({OPTION.pattern})"))
    assert alone - options_of(CLI) - set(OPTION.findall(sources)) == set()


@each_page
def test_files_modules_and_make_targets_exist(page):
    launch_files = [f"launch/{name}" for name in quoted(page, r"\w+\.launch\.py")]
    paths = quoted(page, OWN_PATH) + launch_files
    assert [path for path in paths if not (ROOT / path).exists()] == []
    modules = quoted(page, r"(?:python -m|from) ((?:drone_autonomy|benchmarks)[\w.]*)")
    assert [name for name in modules if not importlib.util.find_spec(name)] == []
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(quoted(page, r"^make ([\w-]+)")) - set(targets) == set()


@each_page
def test_settings_exist(page):
    known = flatten(Settings())
    names = quoted(page, rf"(?<![\w/.-])(?:{'|'.join(Settings.model_fields)})\.\w+\b(?![*.])")
    names = {name for name in names if name.partition(".")[2] not in FILE_SUFFIXES}
    assert names - known.keys() == set()


@pytest.mark.parametrize(
    ("name", "read"),
    [("settings", load_settings), ("formats", read_answers), ("simulate", load_scenario)],
)
def test_the_sample_files_load(name, read, tmp_path):
    page = (ROOT / "docs" / f"{name}.md").read_text("utf-8")
    (sample,) = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    (tmp_path / "sample.yaml").write_text(sample, "utf-8")
    assert read(tmp_path / "sample.yaml")


def test_the_readme_installs_this_release():
    (version,) = re.findall(r'version="(.*)"', (ROOT / "setup.py").read_text("utf-8"))
    assert quoted(ROOT / "README.md", r"drone_autonomy-([\d.]+)-py3") == [version]
