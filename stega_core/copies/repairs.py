"""The candidates of a reading's tables that are one slip from its text, each with a cost in bits.

The reader knows what could have been written at each point. A slip nearly always takes the text
out of its table within the damaged word, so candidates there are cheap, and earlier ones dear.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from stega_core.limits import MAX_STORY_TOKENS
from stega_core.story.reader import Reading, Transcript, tokens_of
from stega_core.story.tables import OTHERS, Table

END = " \0"
"""After each line. No table has it, so a lost last character is repaired as any other is."""

_WINDOW = 48
"""The characters that are compared with a token."""

# What each kind of slip costs. A candidate that matches only puts the slip off to a later token.
_SPACING, _CASE, _SWAP, _LOST, _WRONG, PUT_OFF = 3, 4, 6, 7, 8, 6
_LEFT_OVER = 6
"""For each token of the word that a candidate leaves unexplained."""
_ELSEWHERE = 5
"""For a candidate before the word where the text strayed, and more the further back it is."""
_BARRED, _ORDINARY = 32.0, 6
"""The bits of a token that its table lacks, and the most of an unremarkable one."""
_USUAL_BITS, _LATEST = 200, 12
_ANY_SLIP, _UNEXPLAINED = 8, 12
_SUSPECTS, _LOOKED_BACK = 4, 5
_REST_OF_WORD = re.compile("[ -@\u3000-\u9fff\uff00-\uffef]")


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

    def line(self, transcript: Transcript) -> str:
        return (
            transcript.line[: self.offset] + self.window + transcript.line[self.offset + _WINDOW :]
        )

    def applied(self, transcript: Transcript, reading: Reading) -> Transcript:
        """The repaired text, read as far as this repair with no model."""
        context, at = transcript.context, reading.lead + self.choice
        line = self.line(transcript)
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
    index = table.index(token)
    return _BARRED if index is None else math.log2(table.weights.sum() / table.weights[index])


class _Words:
    """Where a transcript's tokens lie in its line."""

    def __init__(self, transcript: Transcript, count: int) -> None:
        self._vocabulary, self._model = transcript.context.vocabulary, transcript.context.model
        self._line, self.tokens = transcript.line, transcript.tokens[:count]
        widths = (sum(byte >> 6 != 2 for byte in self._vocabulary.data([t])) for t in self.tokens)
        self.offsets = list(accumulate(widths, initial=0))
        starts = (i if self._vocabulary.word_starts[t] else 0 for i, t in enumerate(self.tokens))
        self.first_of = list(accumulate(starts, max))
        """For each token, the index of its word's first."""

    def near_misses(self, table: Table, at: int) -> Iterator[tuple[int, str, int, str]]:
        """Each candidate that is at most one slip from the text: its piece, slip and window."""
        text = self._line[self.offsets[at] : self.offsets[at] + _WINDOW]
        for token in table.tokens[table.tokens != OTHERS].tolist():
            piece = self._vocabulary.pieces[token]
            if len(set(piece).difference(text[: len(piece) + 1])) > 1:  # More than one slip.
                continue
            if token != self.tokens[at] and piece.isprintable():  # Part of a character isn't.
                yield from ((token, piece, slip, window) for slip, window in _slips(piece, text))

    def rest(self, at: int, token: int, rest_of_word: str) -> list[int] | None:
        """The word's tokens after this one, or None if the word would be split otherwise."""
        head = [] if self._vocabulary.word_starts[token] else self.tokens[self.first_of[at] : at]
        if not (before := self._vocabulary.text(head)).isprintable():  # Part of a character.
            return None
        spelled = self._model.encode(before + rest_of_word)
        return spelled[len(head) + 1 :] if spelled[: len(head) + 1] == [*head, token] else None


def repairs(transcript: Transcript, reading: Reading, since: int = 0) -> Iterator[Repair]:
    """At each of the reading's choices from `since` on, for tables that a slip soon leaves."""
    last = reading.lead + len(reading.tables) - 1
    words = _Words(transcript, last + 1)
    tokens, offsets = words.tokens, words.offsets
    for choice, table in enumerate(reading.tables[since:], since):
        at = reading.lead + choice
        offset = offsets[at]
        for token, piece, slip, window in words.near_misses(table, at):
            near = reading.strayed and offset + len(piece) > offsets[words.first_of[last]]
            if not (slip or near):
                continue
            cost = _bits(table, token) + (slip or PUT_OFF - min(len(piece.strip()), PUT_OFF))
            if near:
                passed = range(choice, len(reading.tables) - 1)
                cost -= sum(_bits(reading.tables[i], tokens[reading.lead + i]) for i in passed)
            else:
                cost += _ELSEWHERE + math.log2(1 + (last - at if reading.strayed else 7))
                is_longer = window[len(piece) :] == transcript.line[offset : offset + _WINDOW]
                if not is_longer and table.index(tokens[at]) is not None:
                    cost -= _bits(table, tokens[at])
            if slip:
                reach = max(len(piece), offsets[last] - offset + 2 if near else 0)
                end = (window + " ").find(" ", min(reach, len(window)))
                if window[len(piece) : len(piece) + 1] == " " and reach <= len(piece) + 1:
                    end = len(piece)
                if (rest := words.rest(at, token, window[:end])) is None:
                    continue
                pieces = transcript.context.vocabulary.pieces
                cost += _LEFT_OVER * min(sum(pieces[t][-1:].isalnum() for t in rest), 2)
            yield Repair(cost, slip, choice, token, offset, window)


def repairs_by_surprise(
    transcript: Transcript, reading: Reading, since: int = 0
) -> Iterator[Repair]:
    """For tables that hold any text: at the most surprising words, by the bits that each saves."""
    lead, count = reading.lead, len(reading.tables)
    words = _Words(transcript, lead + count)
    bits = reading.draft.surprisals + ([_BARRED] if reading.strayed else [])
    ending = max(bisect_left(words.offsets, len(transcript.line) - len(END)) - lead, 0)
    bits[ending:] = [_ORDINARY] * len(bits[ending:])
    # What follows a story surprises too, so a late slip is doubted.
    late = [min(max(total - _USUAL_BITS, 0) / 4, _LATEST) for total in accumulate(bits, initial=0)]
    suspects = sorted(range(since, count), key=lambda choice: late[choice] - bits[choice])[
        :_SUSPECTS
    ]
    choices = set[int]()
    for suspect in suspects:  # A slip that spells another word shows only in the next.
        word = words.first_of[lead + suspect]
        earliest = max(words.first_of[max(word - 1, 0)] - lead, suspect - _LOOKED_BACK, since)
        choices.update(range(earliest, suspect + 1))
    for choice in sorted(choices):
        table, at = reading.tables[choice], lead + choice
        offset = words.offsets[at]
        text = transcript.line[offset : offset + _WINDOW]
        for token, piece, slip, window in words.near_misses(table, at):
            end = len(piece)
            if piece[-1].isalpha():
                end += len(_REST_OF_WORD.split(window[end:], maxsplit=1)[0])
            rest = words.rest(at, token, window[:end]) if slip else []
            if rest is None or (not slip and len(piece) < 3):
                continue
            after = max(bisect_left(words.offsets, offset + end + len(text) - len(window)), at + 1)
            after = min(after, len(words.tokens))
            while rest and after > at + 1 and rest[-1] == words.tokens[after - 1]:
                rest, after = rest[:-1], after - 1  # These stay as surprising as they were.
            following = sum(bits[after - lead : after - lead + 1])
            saved = sum(bits[choice : after - lead]) + max(following - _ORDINARY, 0) / 2
            cost = _ANY_SLIP + late[choice] + _bits(table, token) + _UNEXPLAINED * len(rest)
            cost += slip - saved if slip else PUT_OFF - saved / 4
            yield Repair(cost, slip, choice, token, offset, window)
