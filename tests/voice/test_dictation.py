"""Real audio and real Whisper."""

import json

import numpy as np
import pytest

from bot.chat.ui import texts
from tests.harness.chats import is_story, reveal, written

SAID = "The spare key is with Oyelaran in Helstone."


@pytest.fixture(scope="module")
def deployment(module_deploy):
    return module_deploy(log_level="DEBUG", OMP_NUM_THREADS=1)


@pytest.fixture(scope="module")
def alice(deployment):
    account, person = deployment.sandbox.add_bot("a_bot"), deployment.sandbox.add_person("Alice")
    deployment.bot(account, allowed_users=person.id)
    return person.chat(account)


def test_a_voice_note_is_hidden_once_its_names_are_confirmed(deployment, alice, speak, encode):
    alice.send("/hide")
    alice.expect("Send the secret")
    note = alice.send_voice(encode(speak(SAID)), duration=4)
    shown = alice.expect(button="Hide it", timeout=600)
    assert note.deleted and shown.protected and "The spare key is with " in shown.text
    marked = [shown.text[e.start : e.end] for e in shown.content.entities if e.type == "underline"]
    assert marked and not any("key" in words for words in marked)

    fix = shown.buttons[0].label
    wrong, right = fix.split(" → ")
    expected = shown.text.split("\n\n")[1].replace(wrong, right, 1)
    alice.tap(shown, fix)
    alice.expect(expected)
    assert not any(map(is_story, alice.messages))
    alice.tap(shown, "Hide it")
    assert reveal(alice, written(alice)[0]) == expected
    assert shown.deleted
    for path in filter(lambda path: path.is_file(), deployment.folder.rglob("*")):
        assert b"spare key" not in path.read_bytes() and b"OpusHead" not in path.read_bytes()


@pytest.mark.parametrize(("typed", "tapped"), [("come at one", False), ("stay away", True)])
@pytest.mark.thorough
def test_a_transcript_can_be_retyped_but_a_yes_is_no_secret(alice, speak, encode, typed, tapped):
    alice.send("/hide")
    alice.send_voice(encode(speak("Come at noon.")), duration=2)
    shown = alice.expect(button="Hide it", timeout=600)
    alice.send("yes")
    alice.expect(texts.TAP_FIRST())
    if tapped:
        alice.tap(shown, "Retype")
        alice.expect(texts.RETYPE())
    alice.send(typed)
    assert reveal(alice, written(alice)[0]) == typed
    assert shown.deleted


def test_silence_broken_audio_and_a_long_note_get_a_clear_message(alice, encode):
    silence = encode(np.zeros(32000))
    for note, seconds, cause in (
        (silence, 2, "No speech"),
        (b"OggS and then nonsense", 2, "damaged"),
        (silence, 61, "at most 60 seconds"),
    ):
        alice.send("/hide")
        alice.send_voice(note, duration=seconds)
        assert alice.expect(cause)


@pytest.mark.thorough
def test_the_command_line_gives_offsets_and_takes_no_noise_for_speech(deployment, speak, encode):
    (deployment.folder / "note.mp3").write_bytes(encode(speak(SAID), "mp3", "libmp3lame"))
    result = json.loads(deployment.run("dictate", "note.mp3", "--json").stdout)
    assert result["text"].startswith("The spare key is with ")
    assert result["doubts"][0]["start"] == len("The spare key is with ")
    assert all(list(doubt) == ["start", "end", "alternatives"] for doubt in result["doubts"])
    noise = encode(np.random.default_rng(0).normal(0, 0.05, 48000))
    refused = deployment.run("dictate", "-", stdin=noise)
    assert refused.returncode == 1 and b"No speech" in refused.stderr


def test_without_the_extra_a_voice_note_gets_one_line(deploy, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['av'] = None")
    deployment = deploy(PYTHONPATH=tmp_path)
    account, person = deployment.sandbox.add_bot("a_bot"), deployment.sandbox.add_person("Bob")
    deployment.bot(account, allowed_users=person.id)
    bob = person.chat(account)
    bob.send("/hide")
    bob.send_voice(b"OggS", duration=2)
    assert "\n" not in bob.expect("needs the `voice` extra").text
    bob.send("typed")
    assert reveal(bob, written(bob)[0]) == "typed"
