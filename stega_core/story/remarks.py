"""What gives a text away as a model's answer. A writer that meets it starts again."""

import re

from stega_core.story.prompts import topic_of

_BAD_START = re.compile(
    r"(Sure|Certainly|Alright|Here|Imagine|Meet|Let|Ah|Oh|Dear|Name|Me|Your?"
    r"|But|And|Or|However|Then|Instead|Also|Plus|Still|Yet|They|Their|His|Her|Its)\b|\w+( \w+)?:"
)
"""The model answers its user, gives a title, or starts as if something had gone before."""
_REMARK = re.compile(
    r"\b(Smol|Hugging|[Ll]anguage model|artificial intelligence|(simple|plain) words|first.person"
    r"|([Tt]his|[Tt]he|my|honest|fun) (review|message|entry|passage|description)|writing this"
    r"|[Hh]ope th(is|at) help|help you with|happy to help|assist you|you asked|Note:|P\.? ?S\b"
    r"|The [Ee]nd\.|(Best|Warm|Kind) (regards|wishes),|Sincerely|Your [Nn]ame|Dear [Dd]iary)"
)
"""It talks about its task, or signs off."""
_OTHER_SCRIPT = re.compile("[\u0250-\u1dff\u3000-\ud7ff]")


def has_remark(prompt: str, line: str, given: int) -> bool:
    """In the line after its `given` characters, unless the topic calls for it.

    A stray into another script counts as one.
    """
    topic = topic_of(prompt).lower()
    foreign = _OTHER_SCRIPT.search(line, 0, given) or (topic and not re.search("[a-z]", topic))
    return bool(
        (not given and _BAD_START.match(line))
        or any(found[0].split()[-1].lower() not in topic for found in _REMARK.finditer(line, given))
        or (not foreign and _OTHER_SCRIPT.search(line, given))
    )
