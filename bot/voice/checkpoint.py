"""Finds a Whisper checkpoint's files, and asks the hub only for those that aren't here yet."""

from pathlib import Path

from huggingface_hub import snapshot_download

_REVISIONS = {"openai/whisper-base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6"}
"""Pinned, because the detector's weights fit this checkpoint's scores."""

_NEEDED = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
)


def checkpoint_folder(source: str) -> Path:
    """`source` is a folder, or a hub name: NAME or NAME@REVISION."""
    if Path(source).is_dir():
        return Path(source)
    name, _, revision = source.partition("@")
    for offline in (True, False):
        try:
            folder = snapshot_download(
                name,
                revision=revision or _REVISIONS.get(name),
                allow_patterns=list(_NEEDED),
                local_files_only=offline,
            )
        except Exception:  # The hub client's errors share no base class.
            continue
        if all(Path(folder, file).exists() for file in _NEEDED):  # A download can be cut short.
            return Path(folder)
    raise FileNotFoundError(f"{source} is not a folder, and can't be downloaded whole")
