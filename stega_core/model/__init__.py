"""A language model whose logits have the same bits on every machine."""

from pathlib import Path

from tokenizers import Tokenizer

from stega_core.model.bundle import Bundle
from stega_core.model.engine import Engine
from stega_core.model.loading import load_bundle
from stega_core.model.pins import DEFAULT_MODEL
from stega_core.model.selection import start_backend


class Model:
    """A tokenizer, an engine and any chat template. One model serves any number of threads."""

    def __init__(
        self,
        name: str,
        bundle: Bundle,
        backend: str = "auto",
        threads: int | None = None,
        cache_dir: Path | str | None = None,
    ) -> None:
        self.name, self.threads, self.cache_dir = name, threads, cache_dir
        self.fingerprint = bundle.fingerprint
        self.shape = bundle.weights.shape
        self.size = bundle.weights.size
        self.template = bundle.template
        self.tokenizer = Tokenizer.from_str(bundle.tokenizer)
        self.tokenizer.encode_special_tokens = True  # "<|im_end|>" from a user is ten characters.
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.engine = Engine(start_backend(bundle.weights, backend, threads))

    @property
    def backend(self) -> str:
        """The name of the back end in use."""
        return self.engine.backend.name

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=False))

    def close(self) -> None:
        """Cancels the calls in progress, and waits for the engine to stop."""
        self.engine.cancel_all()


def load_model(
    source: str = DEFAULT_MODEL,
    *,
    cache_dir: Path | str | None = None,
    backend: str = "auto",
    threads: int | None = None,
) -> Model:
    """Loads a Llama, Granite or Qwen model by hub name or from a folder.

    The first load quantises it into `cache_dir`, by default the user's cache folder. Later loads
    import neither torch nor transformers, unless the back end is the reference.
    """
    return Model(source, load_bundle(source, cache_dir), backend, threads, cache_dir)
