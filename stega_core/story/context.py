"""What the model is told before a story. These words are part of the story format."""

from stega_core.model import Model
from stega_core.model.engine import Feed

_INSTRUCTION = "Write a gentle story in simple words."


def begin(model: Model, prompt: str, story: list[int], rows: int = 1) -> Feed:
    """Starts a chat in which the model's answer begins with `story`."""
    fixed = (*model.template.before, *model.encode(_INSTRUCTION))
    return Feed([*model.encode(f" {prompt}"), *model.template.after, *story], rows, prefix=fixed)
