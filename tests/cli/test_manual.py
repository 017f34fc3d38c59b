"""What the README and the docs show, against the program."""

import io
import re
import shlex
from pathlib import Path

import pytest
import typer

from cli.main import COMMANDS, app
from settings.model import ModelSettings
from settings.server import Settings
from settings.training import TrainSettings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = [b for page in PAGES for b in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)]
SHOWN = sorted({line for block in BLOCKS for line in re.findall(r"\blemmabot ([a-z].*)", block)})


@pytest.mark.parametrize("line", SHOWN)
def test_a_command_that_is_shown_parses(line, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("https://example.com\n"))  # `setup` asks.
    command, arguments = typer.main.get_command(app), shlex.split(line, comments=True)
    context = command.context_class(command)
    while hasattr(command, "resolve_command"):
        name, command, arguments = command.resolve_command(context, arguments)
    assert not command.make_context(name, arguments).args


def test_every_command_is_shown():
    assert {line.split()[0] for line in SHOWN} == COMMANDS.keys()


@pytest.mark.parametrize(
    ("settings", "page"),
    [(Settings, "settings.md"), (ModelSettings, "models.md"), (TrainSettings, "training.md")],
)
def test_every_setting_is_described(settings, page):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in settings.model_fields if f"{name.upper()}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / file if file else page).read_text(), re.M)
        anchors = {
            re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
        }
        assert not anchor or anchor in anchors, (file, anchor)
