"""The corpus: which clips there are, and a cache of what Whisper heard in each."""

import json
import random
import re
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib import resources
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from bot.voice import audio
from bot.voice.hypothesis import Hypothesis, NBest, Token
from stega_lab.names import sentences, synthesis

_ORDER = ("train", "dev", "train", "test")  # Interleaved, so that any prefix is a corpus.


@dataclass(frozen=True)
class Clip:
    name: str
    split: str  # train, dev, test or human
    voice: str
    reference: str  # What was said, with names in square brackets.
    recording: Path | None = None

    @property
    def key(self) -> str:
        """Changes with what is said, so that a stale cache entry is never read."""
        said = self.voice + re.sub(r"[\[\]]", "", self.reference)
        return f"{self.name}-{zlib.crc32(said.encode()):08x}"


def synthetic(data: Path, count: int) -> list[Clip]:
    templates = sentences.read_templates(data)
    clips = []
    for index in range(count):
        rng = random.Random(index)
        split = _ORDER[index % len(_ORDER)]
        voices = synthesis.VOICES[split]
        voice = rng.choices(list(voices), list(voices.values()))[0]
        reference = sentences.compose(templates[split], split, rng)
        clips.append(Clip(f"{index:05}", split, voice, reference))
    return clips


def human(data: Path) -> list[Clip]:
    """Return the LibriSpeech recordings, marked with the names listed in human_names.tsv."""
    labels = resources.files(__package__).joinpath("human_names.tsv").read_text().splitlines()
    names = dict(line.split("\t") for line in labels if not line.startswith("#"))
    clips = []
    for line in (data / "librispeech" / "transcripts.tsv").read_text().splitlines():
        file, text = line.split("\t")
        path = data / "librispeech" / file
        if path.stem in names:
            text = re.sub(rf"\b({names[path.stem].replace(', ', '|')})\b", r"[\1]", text)
        clips.append(Clip(path.stem, "human", path.stem.partition("-")[0], text, path))
    return clips


def recognise(clips: Sequence[Clip], cache: Path, model: str) -> list[list[NBest]]:
    """Return each clip's n-best lists, decoding those that the cache lacks.

    Several processes may share a cache: each first passes over the clips that another holds.
    """
    cache.mkdir(parents=True, exist_ok=True)
    missing = [clip for clip in clips if not (cache / f"{clip.key}.json").exists()]
    if missing:
        import torch

        from bot.voice.whisper import Whisper

        torch.set_num_threads(1)
        whisper = Whisper(model)
    for timeout, todo in ((0, tqdm(missing, "Decoding", disable=None)), (-1, missing)):
        for clip in todo:
            entry = cache / f"{clip.key}.json"
            try:
                with FileLock(entry.with_suffix(".lock"), timeout=timeout):
                    if entry.exists():
                        continue
                    windows = audio.windows(audio.decode(_recording(clip, cache)))
                    heard = [asdict(whisper.recognise(window)) for window in windows]
                    _write(entry, json.dumps(heard).encode())
            except Timeout:
                continue
    return [_read(cache / f"{clip.key}.json") for clip in clips]


def _recording(clip: Clip, cache: Path) -> bytes:
    path = clip.recording or cache / f"{clip.key}.ogg"
    if not clip.recording and not path.exists():
        text = re.sub(r"[\[\]]", "", clip.reference)
        _write(path, synthesis.record(text, clip.voice, seed=int(clip.name)))
    return path.read_bytes()


def _write(path: Path, content: bytes) -> None:
    """Write all or nothing, so that an interrupted run can resume."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(path)


def _read(entry: Path) -> list[NBest]:
    return [
        NBest(
            tuple(
                Hypothesis(h["text"], h["log_probability"], tuple(Token(**t) for t in h["tokens"]))
                for h in window["hypotheses"]
            ),
            window["no_speech"],
        )
        for window in json.loads(entry.read_bytes())
    ]
