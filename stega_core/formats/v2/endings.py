"""What is written after the payload. No reader follows it, so it may change with any release."""

import math
from dataclasses import replace

import numpy as np

from stega_core.formats.v2.pen import CALM, SENTENCE_TOKENS, Pen
from stega_core.formats.v2.remarks import has_remark
from stega_core.model.engine import Job
from stega_core.story.styles import Style
from stega_core.story.tables import Draft, Stuck

_TRIES = 3
_VARIED = replace(CALM, top_k=24, temperature=1.2, floor=16)
"""For a closing sentence's first word, so that no few phrases start most of them."""
_READY = 0.4
"""A text is finished where the model would end its turn this often."""
_TAIL_WORDS = 22
"""For the rest of the payload's last sentence, and a closing one."""
_SHORTEST_CLOSE = 6
_SLACK = 1.45
"""A story has at most this many times the words that its rate promises."""


def own_ending(pen: Pen, style: Style, spare: bool) -> Job[None]:
    """The rest of the sentence, and a closing one if the text needs it and has room.

    A `spare` one is always written, so that a copy can lose it.
    """
    draft, rate = pen.draft, pen.draft.profile.bits_per_word
    most = _SLACK * draft.bits / rate if rate and not spare else math.inf
    opening = max(len(draft.text.split()) - draft.words, 0)  # These words carry nothing either.
    room = math.inf if spare else min(most, draft.words + _TAIL_WORDS - opening / 2)
    draft.profile = CALM
    yield from pen.end_sentence(patience=0)
    if draft.words > most:
        raise Stuck
    if not spare and (room - draft.words < _SHORTEST_CLOSE or (yield from _finished(pen))):
        return
    pen.whisper(pen.language.space + style.wind_up)
    for _ in range(_TRIES):
        pen.draft = draft.copy()
        if (yield from _closed(pen, draft, min(room, draft.words + _TAIL_WORDS))):
            return
    if spare:
        raise Stuck
    pen.draft = draft


def _finished(pen: Pen) -> Job[bool]:
    logits = yield from pen.logits()
    odds = np.exp(logits - logits.max())
    return bool(odds[pen.context.model.template.end] >= _READY * odds.sum())


def _closed(pen: Pen, before: Draft, room: float) -> Job[bool]:
    """Writes one more sentence, and says whether it is fit to keep."""
    draft, start = pen.draft, len(before.text)
    eager = pen.favouring(draft.would_end, 16)
    draft.profile = _VARIED
    yield from pen.token()
    draft.profile = CALM
    for _ in range(SENTENCE_TOKENS):
        if draft.complete or draft.words > room:
            break
        yield from pen.token(eager if draft.words - before.words > 4 else None)
    sentence = draft.text[start:]
    return (
        draft.complete
        and before.words + 4 <= draft.words <= room
        and sentence.strip() not in before.text
        and not has_remark(pen.context.prompt, draft.text, start, pen.language)
    )
