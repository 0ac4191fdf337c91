"""What each source of evidence says of each slot, with a cache."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from bot.voice import states
from bot.voice.hypothesis import NBest
from bot.voice.whisper import Whisper
from stega_core.files import replacing
from stega_lab.names.clips import Clip
from stega_lab.names.rivals import MaskedModel, NameFit, Tagger
from stega_lab.names.scoring import Numbers

_SOURCES = ("states", "tagger", "tagger's states", "masked model", "name fit")


class Sources:
    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        self._tagger, self._masked, self._fit = Tagger(), MaskedModel(), NameFit(whisper)

    @torch.inference_mode()
    def __call__(self, windows: Sequence[NBest], encodings: Path) -> dict[str, Numbers]:
        found = zip(*self._windows(windows, encodings), strict=True)
        return dict(zip(_SOURCES, map(np.concatenate, found), strict=False))

    def _windows(self, windows: Sequence[NBest], encodings: Path) -> Iterator[list[Numbers]]:
        for heard, encoding in zip(windows, np.load(encodings), strict=True):
            encoded = (torch.from_numpy(encoding)[None].to(self._whisper.model.dtype),)
            network = states.network(self._whisper, encoded, heard)
            if network.words:
                rivals = *self._tagger(network), self._masked(network), self._fit(network, encoded)
                yield [network.states.astype(float), *rivals]


def gather(
    whisper: Whisper, clips: Sequence[Clip], heard: Sequence[list[NBest]], cache: Path
) -> dict[str, Numbers]:
    """For each source, a row for each slot of each clip."""
    entries = [cache / f"{clip.key}.npz" for clip in clips]
    if missing := [
        (e, windows) for e, windows in zip(entries, heard, strict=True) if not e.exists()
    ]:
        sources = Sources(whisper)
        for entry, windows in tqdm(missing, "Gathering evidence", disable=None):
            with replacing(entry) as draft, draft.open("wb") as file:
                np.savez(file, allow_pickle=False, **sources(windows, entry.with_suffix(".npy")))
    found = [dict(np.load(entry)) for entry in entries]
    return {name: np.concatenate([clip[name] for clip in found if clip]) for name in _SOURCES}
