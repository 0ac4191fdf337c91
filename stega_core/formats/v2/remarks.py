"""What gives a text away as a model's answer. A writer that meets it starts again."""

import re

from stega_core.story.languages import ENGLISH, Language
from stega_core.story.row import topic_of

BAD_START = re.compile(
    r"(Sure|Certainly|Alright|Here|Imagine|Meet|Let|Ah|Oh|Dear|Name|Me|Your?"
    r"|But|And|Or|However|Then|Instead|Also|Plus|Still|Yet|They|Their|His|Her|Its)\b|\w+( \w+)?:"
)
"""The model answers its user, gives a title, or starts as if something had gone before."""
REMARK = re.compile(
    r"\b(Smol|Hugging|[Ll]anguage model|artificial intelligence|(simple|plain) words|first.person"
    r"|([Tt]his|[Tt]he|my|honest|fun) (review|message|entry|passage|description)|writing this"
    r"|[Hh]ope th(is|at) help|help you with|happy to help|assist you|you asked|Note:|P\.? ?S\b"
    r"|The [Ee]nd\.|(Best|Warm|Kind) (regards|wishes),|Sincerely|Your [Nn]ame|Dear [Dd]iary"
    r"|diary entry)"
)
"""It talks about its task, or signs off."""
OTHER_SCRIPT = re.compile("[\u0250-\u1dff\u3000-\ud7ff]")


def has_remark(prompt: str, line: str, given: int, language: Language = ENGLISH) -> bool:
    """In the line after its `given` characters, unless the topic calls for it.

    A stray into another script or language counts as one.
    """
    topic = topic_of(prompt).lower()
    if language.strays:
        allowed = line[:given].lower() + ("" if topic.isascii() else topic)  # Not an English one.
        return any(
            found[0].lower() not in allowed for found in language.strays.finditer(line, given)
        )
    foreign = OTHER_SCRIPT.search(line, 0, given) or (topic and not re.search("[a-z]", topic))
    return bool(
        (not given and BAD_START.match(line))
        or any(found[0].split()[-1].lower() not in topic for found in REMARK.finditer(line, given))
        or (not foreign and OTHER_SCRIPT.search(line, given))
    )
