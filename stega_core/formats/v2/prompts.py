"""What a story is about, if its writer gives no topic. No reader needs these lists."""

from random import Random

from stega_core.story.languages import ENGLISH, Language
from stega_core.story.styles import Style, choices

TRADES = choices(
    """a baker|a bus driver|a carpenter|a cook|a country doctor|a farmer|a ferry pilot|a florist
    |a gardener|a librarian|a mechanic|a night nurse|a painter|a park ranger|a photographer
    |a piano teacher|a potter|a retired sailor|a schoolteacher|a shopkeeper|a student|a tailor
    |a taxi driver|a vet|a beekeeper|a fisher|a bookseller|an innkeeper"""
)
EVENTS = choices(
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


def prompt_for(
    rng: Random, topic: str | None, style: Style, begin: str, language: Language = ENGLISH
) -> str:
    """The model chooses the first words, unless the user has."""
    if topic is not None and any(map(str.isalnum, topic)):
        about = f" It is about this: {topic}"
    elif begin:
        about = ""
    elif style.subjects:
        about = f" It is about {rng.choice(style.subjects)}."
    else:
        about = f" It is about {rng.choice(TRADES)} who {rng.choice(EVENTS)}."
    lead_in = "" if begin else rng.choice(style.lead_ins) + language.space
    return f"{style.request}{about}\n{lead_in}"
