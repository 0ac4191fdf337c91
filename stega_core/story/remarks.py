"""What gives a text away as a model's answer. A writer that meets it starts again."""

import re

from stega_core.story.prompts import topic_of

_REMARK = re.compile(
    r"^(Sure|Certainly|Here|Imagine|Meet|Let|Ah|Oh|But|And|Or|However|Then|Dear|Me)\b"
    r"|^(They|Their|His|Her|Its|Name|Your?)\b|^\w+( \w+)?:"
    r"|\b(Smol|Hugging|[Ll]anguage model|simple words|plain words|first person"
    r"|artificial intelligence"
    r"|[Hh]ope th(is|at) help|help you with|happy to help|assist you|Note:|P\.? ?S\b|The [Ee]nd\."
    r"|(Best|Warm|Kind) (regards|wishes),|Sincerely|Your [Nn]ame|Dear [Dd]iary)"
)
"""The model talks to its user, signs off, or starts as if something had gone before."""
_OTHER_SCRIPT = re.compile("[\u0250-\u1dff\u3000-\ud7ff]")


def has_remark(prompt: str, line: str, given: int) -> bool:
    """In the line after its `given` characters. A stray into another script counts as one."""
    topic = topic_of(prompt)
    asked = _OTHER_SCRIPT.search(line, 0, given) or (topic and not re.search("[A-Za-z]", topic))
    return bool(_REMARK.search(line, given) or (not asked and _OTHER_SCRIPT.search(line, given)))
