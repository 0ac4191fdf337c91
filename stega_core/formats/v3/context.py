"""What the model sees before a text of format 3, and the voices that a reader must try."""

from collections.abc import Sequence

from stega_core.errors import NewerFormat
from stega_core.formats.v3.tables import VoiceDraft
from stega_core.model import Model
from stega_core.model.engine import Feed
from stega_core.packing import language_of
from stega_core.story.alphabet import Position
from stega_core.story.context import Context
from stega_core.story.languages import LANGUAGES
from stega_core.story.options import MAX_BEGIN_SENTENCES
from stega_core.story.profiles import Profile
from stega_core.story.voices import VOICES, Voice, voices_of

SHORTEST_BYTES = 100
"""No text has fewer after its opening, not counting spaces. Most lines of a chat do."""


class VoiceContext(Context):
    version = 3
    space = " "

    def __init__(self, model: Model, voice: Voice, topic: str | None = None) -> None:
        super().__init__(model, f"{voice.language} {voice.style}: {topic or ''}")
        self.voice, self._has_topic = voice, bool(topic)
        about = voice.topic.replace("{topic}", topic) if topic else ""
        tokens = model.encode(voice.examples + about + voice.cue)
        self._examples = model.encode(voice.examples)
        fixed = len(self._examples) - 2  # The last tokens may merge with what follows.
        self.feed = Feed(tokens[fixed:], prefix=tuple(tokens[:fixed]))

    @classmethod
    def of_row(cls, model: Model, prompt: str) -> "VoiceContext":
        name, _, topic = prompt.partition(": ")
        language, _, style = name.partition(" ")
        if (language, style) not in VOICES:
            raise NewerFormat
        return cls(model, VOICES[language, style], topic)

    def draft(self, profile: Profile, opening: Sequence[int]) -> VoiceDraft:
        draft = VoiceDraft(self.vocabulary, profile, self.voice, self._examples, self._has_topic)
        draft.extend(opening)
        return draft

    def leads(self, tokens: Sequence[int]) -> list[int]:
        """The tokens that the opening of a story with no row may have: none, or whole sentences."""
        return [0, *self.vocabulary.sentence_ends(tokens, MAX_BEGIN_SENTENCES, Position.PAUSE)]


def size_of(text: str) -> int:
    return len("".join(text.split()).encode(errors="replace"))


def voices_for(model: Model, line: str) -> list[Voice]:
    """Those that a line may be in, the likeliest first. A writer keeps to them."""
    code = language_of(line.encode(errors="replace")[:SHORTEST_BYTES].decode(errors="ignore"))
    if code != "en" and code in LANGUAGES and LANGUAGES[code].written_by(model):
        return voices_of(code) + voices_of("en")
    return voices_of("en")
