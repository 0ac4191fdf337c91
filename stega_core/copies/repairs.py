"""The candidates of a reading's tables that are one slip from its text, each with a cost in bits.

The reader knows what could have been written at each point. A slip nearly always takes the text
out of its table within the damaged word, so candidates there are cheap, and earlier ones dear.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from stega_core.limits import MAX_STORY_TOKENS
from stega_core.story.reader import Reading, Transcript, tokens_of
from stega_core.story.tables import Table
from stega_core.story.vocabulary import WORD_STARTS

_WINDOW = 48
"""The characters that are compared with a token."""

# What each kind of slip costs. A candidate that matches only puts the slip off to a later token.
_SPACING, _CASE, _SWAP, _LOST, _WRONG, PUT_OFF = 3, 4, 6, 7, 8, 6
_LEFT_OVER = 6
"""For each token of the word that a candidate leaves unexplained."""
_ELSEWHERE = 5
"""For a candidate before the word where the text strayed, and more the further back it is."""


@dataclass(frozen=True, repr=False)
class Repair:
    cost: float
    slip: int
    """The part of the cost that is the slip's. Zero if the text is unchanged."""
    choice: int
    token: int
    offset: int
    """Of the token, in the line."""
    window: str
    """What the text says from there, once it is repaired."""

    def applied(self, transcript: Transcript, reading: Reading) -> Transcript:
        """The repaired text, read as far as this repair with no model."""
        context, at = transcript.context, reading.lead + self.choice
        line = transcript.line[: self.offset] + self.window
        line += transcript.line[self.offset + _WINDOW :]
        rest = line[self.offset + len(context.vocabulary.pieces[self.token]) :]
        tokens = [*transcript.tokens[:at], self.token, *tokens_of(context.model, rest)]
        way = reading.draft.profile, reading.lead, reading.size
        repaired = Transcript.of(context, line, tokens[:MAX_STORY_TOKENS], [way])
        for table, token in zip(reading.tables, tokens[reading.lead : at + 1], strict=False):
            repaired.readings[0].take(table, token)
        return repaired


def _slips(piece: str, text: str) -> Iterator[tuple[int, str]]:
    """The ways in which one change makes `text` start with `piece`."""
    if text.startswith(piece):
        yield 0, text
        return
    at = next(i for i, char in enumerate(piece) if text[i : i + 1] != char)
    head, meant, seen, rest = text[:at], piece[at], text[at : at + 1], text[at + 1 :]
    for cost, changed in (
        (_CASE if seen.lower() == meant.lower() else _WRONG, meant + rest),
        (_SPACING if meant == " " else _LOST, meant + seen + rest),
        (_SPACING if seen in " -" else _WRONG, rest),
        (_SWAP, rest[:1] + seen + rest[1:]),
    ):
        if seen and changed.startswith(piece[at:]):
            yield cost, head + changed


def _bits(table: Table, token: int) -> float:
    return math.log2(sum(table.weights) / table.weights[table.tokens.index(token)])


def repairs(transcript: Transcript, reading: Reading, since: int = 0) -> Iterator[Repair]:
    """At each of the reading's choices from `since` on."""
    vocabulary, model, line = (
        transcript.context.vocabulary,
        transcript.context.model,
        transcript.line,
    )
    last = reading.lead + len(reading.tables) - 1
    tokens, pieces = transcript.tokens[: last + 1], vocabulary.pieces
    widths = (sum(byte >> 6 != 2 for byte in vocabulary.data([token])) for token in tokens)
    offsets = list(accumulate(widths, initial=0))
    starts = (i * pieces[token].startswith(WORD_STARTS) for i, token in enumerate(tokens))
    word_of = list(accumulate(starts, max))  # The index of each token's word's first token.

    for choice, table in enumerate(reading.tables[since:], since):
        at = reading.lead + choice
        offset, word = offsets[at], word_of[at]
        text = line[offset : offset + _WINDOW]
        for token in table.tokens:
            piece = pieces[token]
            if len(set(piece).difference(text[: len(piece) + 1])) > 1:  # More than one slip.
                continue
            if token == tokens[at] or not piece.isprintable():  # Part of a character isn't.
                continue
            for slip, window in _slips(piece, text):
                near = reading.strayed and offset + len(piece) > offsets[word_of[last]]
                if not (slip or near):
                    continue
                cost = _bits(table, token) + (slip or PUT_OFF - min(len(piece.strip()), PUT_OFF))
                if near:
                    passed = range(choice, len(reading.tables) - 1)
                    cost -= sum(_bits(reading.tables[i], tokens[reading.lead + i]) for i in passed)
                else:
                    distance = last - at if reading.strayed else 7
                    cost += _ELSEWHERE + math.log2(1 + distance)
                    if window[len(piece) :] != text and tokens[at] in table.tokens:
                        cost -= _bits(table, tokens[at])
                if slip:
                    reach = max(len(piece), offsets[last] - offset + 2 if near else 0)
                    end = (window + " ").find(" ", min(reach, len(window)))
                    if window[len(piece) : len(piece) + 1] == " " and reach <= len(piece) + 1:
                        end = len(piece)
                    head = [] if piece.startswith(WORD_STARTS) else tokens[word:at]
                    spelled = model.encode(vocabulary.text(head) + window[:end])
                    if spelled[: len(head) + 1] != [*head, token]:
                        continue
                    left = sum(pieces[t][-1:].isalnum() for t in spelled[len(head) + 1 :])
                    cost += _LEFT_OVER * min(left, 2)
                yield Repair(cost, slip, choice, token, offset, window)
