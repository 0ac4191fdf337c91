"""What many rooms and contacts add to a reveal, and how well a room's own voice fits its chat."""

import time
import tracemalloc
from pathlib import Path
from statistics import median

from stega_core import (
    AddressBook,
    ContactHolder,
    Identity,
    Options,
    Revealed,
    Room,
    RoomHolder,
    RoomRecipient,
    hide_for,
    reveal_with,
)
from stega_core.keys.address_book import room_voices
from stega_lab.markdown import table
from stega_lab.measure.options import corpus_of, parser
from stega_lab.study import messages
from stega_lab.study.corpus import SECRETS, Corpus

_DAY = 20_000
_VOICE_LINES = 12


def _write(corpus: Corpus, room: Room, secret: bytes) -> str:
    return hide_for(corpus.model, RoomRecipient(room, _DAY), secret, Options())[0]


def crowding(corpus: Corpus, count: int) -> None:
    """Each room holds its whole window of keys, and the text is for the last."""
    model = corpus.model
    rooms = [Room.create(f"Room {n}", "Ann", model.fingerprint, _DAY - 30) for n in range(10)]
    cards = {str(n): Identity.generate().card(model.fingerprint) for n in range(500)}
    crowd = AddressBook(corpus.book.identity, cards), rooms

    def seconds(text: str, book: AddressBook, rooms: list[Room]) -> float:
        began = time.process_time()
        [found] = reveal_with(model, [ContactHolder(book), RoomHolder(rooms, _DAY)], text)
        assert isinstance(found, Revealed)
        return time.process_time() - began

    texts = [_write(corpus, rooms[-1], secret) for secret in SECRETS[:count]]
    ratios = [seconds(text, *crowd) / seconds(text, corpus.book, rooms[-1:]) for text in texts]
    print(f"Over one of each: {median(ratios):.2f} at the median, and at most {max(ratios):.2f}")
    for name, holdings in (("One of each", (corpus.book, rooms[-1:])), ("The crowd", crowd)):
        tracemalloc.start()
        seconds(texts[0], *holdings)
        print(f"{name}: a peak of {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB allocated")
        tracemalloc.stop()


def fit(corpus: Corpus, sample: Path, others: Path, count: int) -> None:
    """The voice is from one file of a chat's messages, and the detectors see the other."""
    from stega_lab.study.classifiers import SIMPLE  # It imports torch.

    voice = room_voices.chosen(sample.read_text(encoding="utf-8").splitlines())[-_VOICE_LINES:]
    room = Room.create("Room", "Ann", corpus.model.fingerprint, _DAY, voice=voice)
    people = messages.read_messages(others, count)
    written = {
        f"Its own voice, of {len(voice)} lines": corpus.kept(
            "room", count, lambda _: _write(corpus, room, b"ok")
        ),
        "The default voice": [one.text for one in corpus.texts("contact", count)],
    }
    rows = (
        [name, *(classifier(*messages.openings(texts, people)) for classifier in SIMPLE.values())]
        for name, texts in written.items()
    )
    print(table(["Right, %", *SIMPLE], *rows))


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--voice", type=Path, nargs=2, metavar=("SAMPLE", "OTHERS"))
    options.add_argument("--count", type=int)
    arguments = options.parse_args()
    if arguments.voice:
        sample, others = arguments.voice
        fit(corpus_of(arguments), sample, others, arguments.count or 100)
    else:
        crowding(corpus_of(arguments), arguments.count or 8)
