"""The corpus: which clips there are, and a cache of what Whisper heard in each."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from pydantic import TypeAdapter
from tqdm import tqdm

from bot.settings import Settings
from bot.voice import audio
from bot.voice.hypothesis import NBest
from stega_core.files import replacing
from stega_lab.names import synthesis

WHISPER_MODEL = Settings.model_fields["whisper_model"].default
_HEARD = TypeAdapter(list[NBest])


@dataclass(frozen=True)
class Clip:
    name: str
    split: str  # train, dev, test or prose if synthetic, or else learners or human
    voice: str
    reference: str  # What was said, with names in square brackets.
    recording: Path | None = None

    @property
    def said(self) -> str:
        return re.sub(r"[\[\]]", "", self.reference)

    @property
    def names(self) -> list[str]:
        """Those that were said, without a possessive."""
        return re.findall(r"\[(.*?)(?:'[sS])?\]", self.reference)

    @property
    def key(self) -> str:
        """Changes with what is said, so that a stale cache entry is never read."""
        return f"{self.name}-{zlib.crc32((self.voice + self.said).encode()):08x}"

    def samples(self) -> audio.Samples:
        if self.recording:
            return audio.decode(self.recording.read_bytes())
        return audio.decode(synthesis.record(self.said, self.voice, seed=int(self.name)))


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


def learners(data: Path) -> list[Clip]:
    """Return the speechocean recordings, marked with the names listed in learner_names.tsv."""
    labels = resources.files(__package__).joinpath("learner_names.tsv").read_text().splitlines()
    rows = (line.partition("\t") for line in labels if not line.startswith("#"))
    names = "|".join(rf"\b{name}(?:'s)?\b(?= ?{follows})" for name, _, follows in rows)
    clips = []
    for line in (data / "speechocean" / "transcripts.tsv").read_text().splitlines():
        file, speaker, text = line.split("\t")
        path = data / "speechocean" / file
        marked = re.sub(names, r"[\g<0>]", text, flags=re.IGNORECASE)
        clips.append(Clip(path.stem, "learners", speaker, marked, path))
    return clips


def _is_cached(entry: Path) -> bool:
    return entry.exists() and entry.with_suffix(".npy").exists()


def recognise(clips: Sequence[Clip], cache: Path) -> list[list[NBest]]:
    """Return each clip's n-best lists, decoding those that the cache lacks.

    Each clip's encoded audio is kept beside them, for what else is asked of Whisper.
    Several processes may share a cache: each first passes over the clips that another holds.
    """
    cache.mkdir(parents=True, exist_ok=True)
    missing = [clip for clip in clips if not _is_cached(cache / f"{clip.key}.json")]
    if missing:
        import torch

        from bot.voice.whisper import Whisper

        torch.set_num_threads(1)
        whisper = Whisper(WHISPER_MODEL)
    for timeout, todo in ((0, tqdm(missing, "Decoding", disable=None)), (-1, missing)):
        for clip in todo:
            entry = cache / f"{clip.key}.json"
            try:
                with FileLock(entry.with_suffix(".lock"), timeout=timeout):
                    if _is_cached(entry):
                        continue
                    windows = [(whisper.encode(w), len(w)) for w in audio.windows(clip.samples())]
                    heard = [whisper.search(*window) for window in windows]
                    encoded = [window.last_hidden_state[0].float() for window, _ in windows]
                    np.save(entry.with_suffix(".npy"), np.stack(encoded))
                    with replacing(entry) as draft:
                        draft.write_bytes(_HEARD.dump_json(heard))
            except Timeout:
                continue
    return [_HEARD.validate_json((cache / f"{clip.key}.json").read_bytes()) for clip in clips]
