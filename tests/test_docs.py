"""The docs' examples run, and their lists are whole."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bot.cli import stega
from bot.sandbox.process import environment
from bot.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    return "".join(blocks)


def test_the_librarys_example_runs(model):
    scope = {}
    exec(examples("docs/library.md", "python"), scope)
    assert scope["rows"][0].fingerprint == model.fingerprint


def test_the_command_lines_examples_run(deploy):
    deployment = deploy(
        passphrase="otter maple lantern quarry violin",
        PATH=f"{Path(sys.executable).parent}:{os.defpath}",
    )
    output = subprocess.check_output(
        ["sh", "-ec", examples("docs/cli.md", "sh")],
        cwd=deployment.folder,
        env=environment(deployment.sandbox, deployment.settings),
    )
    assert output == b"meet me at nine" + b"meet me at ten"


def test_every_setting_and_command_is_documented():
    listed = set(re.findall(r"`STEGA_(\w+)`", (ROOT / "docs/settings.md").read_text()))
    assert {name.lower().removesuffix("_file") for name in listed} == {
        name.removesuffix("_file") for name in Settings.model_fields
    }
    manual = (ROOT / "docs/cli.md").read_text()
    for name, command in stega.commands.items():
        for sub in getattr(command, "commands", [""]):
            assert f"`{name} {sub}".strip() in manual


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_page_is_left_unfinished(page):
    assert not re.search(r"^[<>]{7} |@[A-Z]+@", page.read_text(), re.MULTILINE)
