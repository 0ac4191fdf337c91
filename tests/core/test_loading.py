"""Models from folders, the ones that are refused, and the cache of quantised weights."""

import json
import shutil
from contextlib import redirect_stdout
from dataclasses import asdict, make_dataclass, replace
from io import StringIO
from random import Random
from subprocess import CompletedProcess

import pytest

from stega_core import SMALL_MODEL, errors, hide, load_model, reveal
from stega_core.model import loading, pins
from stega_core.model.bundle import Bundle
from stega_core.model.convert import convert, main
from stega_core.model.loading import model_folder
from stega_core.model.weights import Shape
from tests.conftest import sha256
from tests.core.families import save_model


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    save_model("llama", folder)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "model")


def convert_here(monkeypatch):
    """Runs the converter in this process, which has imported torch already."""

    def run(command, **_):
        with redirect_stdout(StringIO()) as output:
            return CompletedProcess(command, main(*command[-2:]), output.getvalue(), "")

    monkeypatch.setattr(loading.subprocess, "run", run)


def change(path, **values):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | values))


def test_a_folder_loads_and_its_damaged_cache_is_made_again(
    folder, tmp_path, key, tiny, monkeypatch
):
    cache, [story] = tmp_path / "cache", hide(tiny, key, b"x", rng=Random(1))
    other = load_model(str(folder), cache_dir=cache)
    with pytest.raises(errors.WrongModel):
        reveal(other, [key], story.text, [story.row])
    [path] = cache.glob("*.v1")
    sound = path.read_bytes()
    for damaged in (b"", sound[:100], sound[:-1], sound[:-1] + bytes([sound[-1] ^ 1])):
        path.write_bytes(damaged)
        assert Bundle.load(path) is None
    convert_here(monkeypatch)
    assert load_model(str(folder), cache_dir=str(cache)).fingerprint == other.fingerprint
    assert path.read_bytes() == sound


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"model_type": "gpt2"}, "architecture is gpt2"),
        ({"hidden_act": "gelu"}, "activation is gelu"),
        ({"attention_bias": True}, "biases"),
        ({"max_position_embeddings": 512}, "context is under"),
        ({"num_hidden_layers": 3}, "weights are missing"),
        ({"intermediate_size": 97}, "don't have the sizes"),
        ({"model_type": "qwen2", "layer_types": ["sliding_attention"] * 2}, "not full attention"),
        ({"vocab_size": 100}, "more tokens than its weights"),
        ({"rope_parameters": {"rope_type": "linear", "factor": 2.0}}, "scales its rotary"),
    ],
)
def test_an_unsupported_model_is_refused_with_the_reason(folder, values, reason):
    change(folder / "config.json", **values)
    with pytest.raises(errors.UnsupportedModel, match=reason):
        convert(folder)


def test_weights_that_are_not_safetensors_are_never_opened(folder, tmp_path, monkeypatch):
    convert_here(monkeypatch)
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(errors.UnsupportedModel, match="can't be used: it has no safetensors"):
        load_model(str(folder), cache_dir=tmp_path / "cache")


def test_the_fingerprint_covers_the_weights_and_the_tokenizer_but_not_the_place(original, folder):
    fingerprints = [convert(original).fingerprint]
    assert convert(folder).fingerprint == fingerprints[0]
    change(folder / "tokenizer.json", normalizer={"type": "Lowercase"})
    fingerprints.append(convert(folder).fingerprint)
    weights = bytearray((folder / "model.safetensors").read_bytes())
    weights[-2] ^= 0x10
    (folder / "model.safetensors").write_bytes(weights)
    assert len({*fingerprints, convert(folder).fingerprint}) == 3


def test_a_field_added_to_the_shape_leaves_the_fingerprint_alone(original):
    bundle = convert(original)
    wider = make_dataclass("Wider", [("gain", float, 1.0)], bases=(Shape,), frozen=True)
    weights = replace(bundle.weights, shape=wider(**asdict(bundle.weights.shape)))
    assert replace(bundle, weights=weights).fingerprint == bundle.fingerprint


def test_damaged_weights_are_named_and_their_cache_does_not_outlive_them(
    original, folder, tmp_path, monkeypatch
):
    weights, cache, sound = folder / "model.safetensors", tmp_path / "cache", convert(original)
    files = {weights.name: sha256(weights.read_bytes()).hex()}
    monkeypatch.setitem(pins.PINS, "known/model", pins.Pin("1", sound.fingerprint, files))
    monkeypatch.setattr(loading, "model_folder", lambda source: folder)
    convert_here(monkeypatch)
    loading.load_bundle("known/model", cache)
    weights.write_bytes(weights.read_bytes()[:-4096] + bytes(4096))
    convert(folder).save(*cache.glob("*.v1"))
    with pytest.raises(errors.ModelUnavailable, match=f"damaged. Delete {weights} and"):
        loading.load_bundle("known/model", cache)
    shutil.copy(original / weights.name, weights)
    assert loading.load_bundle("known/model", cache).fingerprint == sound.fingerprint


def test_the_pins_are_those_of_the_published_files():
    pins.check_files(pins.PINS[SMALL_MODEL], model_folder(SMALL_MODEL))


def test_a_model_that_is_nowhere_is_named(tmp_path):
    with pytest.raises(errors.ModelUnavailable, match="not a folder"):
        load_model(str(tmp_path / "absent"), cache_dir=tmp_path)
