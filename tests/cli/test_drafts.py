"""Drafts, a file's name, and decoys for the end-to-end routes."""

import json

import pytest

from stega_core.model.shelf import Shelf
from stega_lab.measure.tiny import tiny_model

PHRASE = {"passphrase": "otter maple lantern quarry violin"}


@pytest.fixture(autouse=True)
def tiny(monkeypatch, tmp_path):
    shelf = Shelf(["tiny"], cache_dir=tmp_path)
    shelf.add(tiny_model())
    monkeypatch.setattr("bot.settings.open_shelf", lambda settings: shelf)


def test_each_draft_holds_the_secret_and_its_files_name(run_as, tmp_path):
    (tmp_path / "a.txt").write_text("hi")
    drafts = run_as("ann", "hide", "a.txt", "--passphrase", "--drafts", "2", **PHRASE).stdout
    first, second = drafts.split("\n\n\n")
    unnamed = run_as("ann", "hide", "a.txt", "--passphrase", "--no-name", **PHRASE).stdout
    found = [
        json.loads(run_as("bob", "reveal", "--passphrase", "--json", stdin=text, **PHRASE).stdout)
        for text in (first, second, unnamed)
    ]
    assert found == [*[{"text": "hi", "name": "a.txt"}] * 2, {"text": "hi"}]
    assert first.split() != second.split()


def test_a_secret_of_several_stories_has_no_drafts(run_as):
    arguments = "hide", "--passphrase", "--drafts", "2"
    result = run_as("ann", *arguments, stdin=bytes(range(128, 230)), status=1, **PHRASE)
    assert "several stories" in result.stderr and not result.stdout


def test_a_decoy_needs_no_passphrase_or_contact(run_as):
    for route in ("passphrase", "contact"):
        assert len(run_as("ann", "story", "--route", route).stdout.split()) > 10
