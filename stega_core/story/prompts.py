"""Premises, first words and last words. A reader needs none of these lists, so they may change."""

import re
from dataclasses import dataclass
from random import Random

from stega_core.story.languages import ENGLISH, Language
from stega_core.story.styles import Style, choices

_WOMEN = choices(
    """Ada|Alice|Amy|Anna|Beth|Carla|Clara|Diana|Edith|Elena|Ellen|Emma|Eva|Grace|Hannah|Helen|Irene
    |Jane|Julia|Karen|Laura|Lena|Lucy|Maria|Martha|Maya|Nina|Nora|Olivia|Rachel|Rosa|Ruth|Sara"""
)
_MEN = choices(
    """Adam|Alan|Arthur|Ben|Carl|Daniel|David|Edgar|Felix|Frank|George|Harry|Henry|Hugo|Ivan|Jacob
    |James|Leo|Louis|Marco|Martin|Max|Noah|Omar|Oscar|Paul|Peter|Robert|Sam|Simon|Tom|Victor"""
)
TRADES = choices(
    """a baker|a bus driver|a carpenter|a cook|a country doctor|a farmer|a ferry pilot|a florist
    |a gardener|a librarian|a mechanic|a night nurse|a painter|a park ranger|a photographer
    |a piano teacher|a potter|a retired sailor|a schoolteacher|a shopkeeper|a student|a tailor
    |a taxi driver|a vet|a beekeeper|a fisher|a bookseller|an innkeeper"""
)
_PLACES = choices(
    """in a fishing village|in a mountain town|in a busy city|on a small island|in a river town
    |in a quiet suburb|near an old forest|in a harbor town|by a lake|in a desert town
    |in a snowy valley|in a market town|on the coast|in a village among vineyards"""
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
_TIMES = choices(
    """One cold morning,|One rainy evening,|Late one night,|Early on Monday,|On Friday evening,
    |Just before dawn,|Shortly after noon,|Last winter,|One Sunday,|In late October,|At sunset,
    |That spring,|After breakfast,|One warm afternoon,|On Saturday morning,|In early June,
    |Long after dark,|One foggy morning,|After work,|One autumn day,|Around midnight,
    |At first light,|Two summers ago,|One windy day,|On Tuesday,|Toward evening,|Years ago,
    |In the spring,|Before sunrise,|One quiet evening,|That afternoon,|In March,"""
)
_DEEDS = choices(
    """had never|had always|woke early|was late|stood at|had just|walked down|did not expect
    |hurried to|looked up|had spent|could hear|sat by|opened the|was halfway|stopped at"""
)
_CLOSERS = choices(
    """In the end,|From that day on,|Years later,|At last,|By the end of the day,|And so,
    |After that day,|When it was all over,|Looking back,|Long afterward,|From then on,
    |That night,|And in the end,|As the day ended,"""
)


@dataclass(frozen=True)
class Premise:
    prompt: str
    opening: str
    """Left alone, the model opens most stories alike, and some with a title."""


def premise(rng: Random, prompt: str | None = None) -> Premise:
    """Format 1: a new premise, or an opening that suits any subject for the user's own."""
    if prompt is not None:
        return Premise(f"It is about this: {prompt}", rng.choice(_TIMES))
    pronoun, names = rng.choice([("She", _WOMEN), ("He", _MEN)])
    name, trade, place, event = map(rng.choice, (names, TRADES, _PLACES, EVENTS))
    openings = [f"{rng.choice(_TIMES)} {name}", f"{name} {rng.choice(_DEEDS)}"]
    return Premise(f"It is about {name}, {trade} {place}. {pronoun} {event}.", rng.choice(openings))


def styled_premise(
    rng: Random, topic: str | None, style: Style, begin: str, language: Language = ENGLISH
) -> Premise:
    """Format 2: the model chooses the first words, unless the user has."""
    if topic is not None and any(map(str.isalnum, topic)):
        about = f" It is about this: {topic}"
    elif begin:
        about = ""
    elif style.subjects:
        about = f" It is about {rng.choice(style.subjects)}."
    else:
        about = f" It is about {rng.choice(TRADES)} who {rng.choice(EVENTS)}."
    lead_in = "" if begin else rng.choice(style.lead_ins) + language.space
    return Premise(f"{style.request}{about}\n{lead_in}", begin)


def topic_of(prompt: str) -> str:
    """Of a prompt of either format. Empty if the user's own first words set the topic."""
    about = re.search(r"It is about (?:this: (.*)|(.*?)\.?$)", prompt, re.MULTILINE)
    return (about[1] or about[2]) if about else ""


def closer(rng: Random) -> str:
    """The first words of a last sentence."""
    return rng.choice(_CLOSERS)
