"""The forms that a text can take. A row holds the words it was asked with, so these may change."""

from dataclasses import dataclass


def choices(text: str) -> tuple[str, ...]:
    return tuple(" ".join(item.split()) for item in text.split("|"))


@dataclass(frozen=True)
class Style:
    name: str
    summary: str
    request: str
    lead_ins: tuple[str, ...]
    """The model sees one before the text, and no reader does. It is then in the middle of its
    answer, past its titles, its remarks and its stock first words."""
    wind_up: str
    """The same before the last sentence, so that it is an ending."""
    subjects: tuple[str, ...] = ()
    """For a writer who gives no prompt. A story has a premise instead."""


_NEWS = choices(
    """plans for the weekend|a new flat|dinner on Friday|a trip to the coast|a birthday party
    |a new job|a film I saw|a recipe I tried|a long train ride|moving house|a new puppy
    |a picnic in the park|a concert|the garden|a football match|a rainy holiday|a book club
    |a visit from my parents|learning to cook|a broken bicycle|a walk in the hills|a wedding
    |a lost phone|the new neighbors|a busy week at work|a camping trip|my cat|a dance class"""
)
_WARES = choices(
    """a small cafe|a seaside hotel|a pizza place|a pair of walking boots|a coffee maker|a bakery
    |a winter coat|a camping tent|a bookshop|a hair salon|a desk lamp|a noodle bar|a backpack
    |a bicycle repair shop|a set of headphones|a guest house|a vacuum cleaner|a yoga class
    |a frying pan|a city museum|a garden center|an office chair|a boat tour|a board game"""
)

STYLES = {
    style.name: style
    for style in (
        Style(
            "story",
            "a short story",
            "Write a gentle story in simple words.",
            choices(
                """Nobody saw it coming.|It began on an ordinary day.|It happened years ago.
                |It all started so simply.|No one had planned it."""
            ),
            "In the end, it all worked out.",
        ),
        Style(
            "message",
            "a message to friends",
            "Write a casual message to my friends, in the first person.",
            choices("Hey guys!|Hi all, quick update.|Hey everyone, big news.|Hi guys, guess what!"),
            "Anyway, I have to go now.",
            _NEWS,
        ),
        Style(
            "review",
            "a customer's review",
            "Write a customer review in the first person, in plain words.",
            choices("Four stars from me.|I don't often leave reviews.|I was not sure at first."),
            "So here is my verdict.",
            _WARES,
        ),
        Style(
            "diary",
            "a diary entry",
            "Write a diary entry about my day, in plain words.",
            choices("Dear Diary, I have news.|Dear Diary, I keep thinking of it.|What a day."),
            "Now it is late, and time for bed.",
            _NEWS,
        ),
    )
}
