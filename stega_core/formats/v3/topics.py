"""What a story with a row is about, if its writer gives no topic. No reader needs these lists."""

from random import Random

from stega_core.story.voices import Voice


def _choices(text: str) -> tuple[str, ...]:
    return tuple(" ".join(item.split()) for item in text.split("|"))


_TRADES = _choices(
    """a baker|a bus driver|a carpenter|a cook|a country doctor|a farmer|a ferry pilot|a florist
    |a gardener|a librarian|a mechanic|a night nurse|a painter|a park ranger|a photographer
    |a piano teacher|a potter|a retired sailor|a schoolteacher|a shopkeeper|a student|a tailor
    |a taxi driver|a vet|a beekeeper|a fisher|a bookseller|an innkeeper"""
)
_EVENTS = _choices(
    """finds a stray dog at the door|gets a letter from an old friend|is caught in a storm
    |misses the last train|helps a lost child get home|inherits a run-down house
    |loses a wedding ring|meets a new neighbor|enters a cooking contest|repairs an old boat
    |finds a box of old photographs|takes in a wounded bird|visits a sick grandfather
    |gets lost on a long walk|plans a birthday dinner|makes peace with a brother
    |finds a wallet in the street|spends a night without power|learns to dance
    |returns home after many years|looks for a missing cat|plants an apple tree
    |shares a meal with a stranger|is given a broken violin|prepares for the spring fair
    |sees the river rise|teaches a niece to swim|sells the family car|opens a small cafe
    |waits for a late guest"""
)
_WARES = _choices(
    """a small cafe|a seaside hotel|a pizza place|a pair of walking boots|a coffee maker|a bakery
    |a winter coat|a camping tent|a bookshop|a hair salon|a desk lamp|a noodle bar|a backpack
    |a bicycle repair shop|a set of headphones|a guest house|a vacuum cleaner|a yoga class
    |a frying pan|a city museum|a garden center|an office chair|a boat tour|a board game"""
)


def any_topic(voice: Voice, rng: Random) -> str | None:
    """Stories and reviews wander without one. An English topic would mislead another language."""
    if (voice.language, voice.style) == ("en", "story"):
        return f"{rng.choice(_TRADES)} who {rng.choice(_EVENTS)}"
    return rng.choice(_WARES) if (voice.language, voice.style) == ("en", "review") else None
