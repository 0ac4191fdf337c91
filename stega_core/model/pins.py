"""The known models. A new upload or a damaged copy would write stories that nobody else reads."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from stega_core.errors import ModelUnavailable

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M"
OLDER_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
"""The default of formats 1 and 2."""
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LARGE_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MULTILINGUAL_MODEL = "ibm-granite/granite-4.0-350m"


@dataclass(frozen=True)
class Pin:
    revision: str
    fingerprint: str
    files: Mapping[str, str]
    """The start of each file's SHA-256. It only names a bad file: the fingerprint decides."""
    size: int = 0
    """Of the quantised weights, in bytes."""
    languages: tuple[str, ...] = ("en",)
    """Those that its makers trained it to write."""
    note: str = ""


_TOKENIZER = {
    "tokenizer.json": "9ca9acddb6525a19",
    "tokenizer_config.json": "4ec77d44f62efeb3",
    "special_tokens_map.json": "2b7379f3ae813529",
}

_BASE_TOKENIZER = _TOKENIZER | {
    "tokenizer_config.json": "4bb9af56a342753d",
    "special_tokens_map.json": "e786b595b9a23148",
}

PINS = {
    DEFAULT_MODEL: Pin(
        "f8027fd0eaeea54caa13c31d31b9fdc459c38b49",
        "c3f43358876d72d5d2170bac58a17eac3f27b1e5681b660145e172d9d13d7efb",
        {
            "model.safetensors": "7aaff6661428bed0",
            "config.json": "34f7801487078de7",
            **_BASE_TOKENIZER,
        },
        size=364_000_000,
        note="The default.",
    ),
    OLDER_MODEL: Pin(
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        "343689161d898ed802a76d1ae2dbf617c6d5548babcae16c959b664d6c42347f",
        {"model.safetensors": "e6bffe7435d7ddc1", "config.json": "224f72354f10d617", **_TOKENIZER},
        size=364_000_000,
        note="For older stories and cards.",
    ),
    SMALL_MODEL: Pin(
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        "f3c23ed5d5cb269836ed8f3347bf3d49bb58726427ab9a52a41c724a0edeb69e",
        {"model.safetensors": "5af571cbf074e6d2", "config.json": "8eb740e8bbe4cff9", **_TOKENIZER},
        size=136_000_000,
        note="Fastest, and less coherent.",
    ),
    LARGE_MODEL: Pin(
        "31b70e2e869a7173562077fd711b654946d38674",
        "14da260e2aed68a36d1d63ae214227322c253478ff0317c7a04c646a0e8e6222",
        {"model.safetensors": "f55217be716b6a99", "config.json": "994f50b16abb4ae0", **_TOKENIZER},
        size=1_715_000_000,
        note="Better prose, and slower.",
    ),
    MULTILINGUAL_MODEL: Pin(
        "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2",
        "4436228ffd8a24c666b8f16070139590515de9c49aee8ac3e9bfdcb5f091bdbf",
        {
            "model.safetensors": "21bc1ccaf0eb6a8a",
            "config.json": "089690e22b9eafad",
            "chat_template.jinja": "9524df67b77a7b25",
            "tokenizer.json": "e2bad66439538cb4",
            "tokenizer_config.json": "a5ec5daab12ba090",
            "special_tokens_map.json": "c08676c49fd7969a",
        },
        size=355_000_000,
        languages=("en", "es", "de", "fr", "pt", "it", "nl", "cs", "zh", "ja", "ko", "ar"),
        note="For other languages.",
    ),
}


def pin_of(source: str) -> Pin | None:
    """For a known model's name, alone or with the pinned revision."""
    name, _, revision = source.partition("@")
    pin = PINS.get(name)
    return pin if pin and revision in ("", pin.revision) and not Path(source).is_dir() else None


def check_files(pin: Pin, folder: Path) -> None:
    for name, expected in pin.files.items():
        with (folder / name).open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        if not found.startswith(expected):
            raise ModelUnavailable(
                f"The model's file {name} is damaged. Delete {(folder / name).resolve()} and run "
                "this again, which downloads it anew."
            )
