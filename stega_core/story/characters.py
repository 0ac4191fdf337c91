"""The ranges of characters that the formats list, since platforms' Unicode tables differ."""


def listed(ranges: str) -> list[range]:
    """Reads code points as the format's page writes them: `00C0-00D6 00F8`."""
    ends = [item.split("-") for item in ranges.split()]
    return [range(int(pair[0], 16), int(pair[-1], 16) + 1) for pair in ends]


def chars(ranges: str) -> str:
    return "".join(chr(code) for span in listed(ranges) for code in span)


def pattern(ranges: str) -> str:
    """The inside of a regular expression's brackets."""
    return "".join(rf"\U{span[0]:08x}-\U{span[-1]:08x}" for span in listed(ranges))


SPACES = "0009 000B-000C 0020 00A0 1680 2000-200A 202F 205F 3000"
LINE_BREAKS = "000A 000D 0085 2028-2029"
INVISIBLES = "00AD 034F 061C 180E 200B-200F 202A-202E 2060-2064 2066-2069 FE00-FE0F FEFF"

TYPED = (
    dict.fromkeys(chars(SPACES), " ")
    | dict.fromkeys(chars(INVISIBLES), "")
    | dict.fromkeys(chars("00B4 02BC 2018-201B 2032 2039-203A"), "'")
    | dict.fromkeys(chars("00AB 00BB 201C-201F 2033"), '"')
    | dict.fromkeys(chars("2010-2011"), "-")
    | {"\u2026": "..."}
)
"""What keyboards and apps put in a text, and what was meant."""

_CAPITALS = {
    "0041-005A 00C0-00D6 00D8-00DE 0391-03A1 03A3-03A9 0410-042F": 32,
    "0400-040F": 80,
    "0531-0556": 48,
    "0110 0126 0141 014A 0152 0490 0492 0496 0498 049A 04A0 04A2 04AA 04AE 04B0 04B2 04B6": 1,
    "04BA 04D8 04E8": 1,
    "018F": 202,
}
LOWER = {ord(c): ord(c) + step for ranges, step in _CAPITALS.items() for c in chars(ranges)}

LETTERS = (
    "00C0-00D6 00D8-00F6 00F8-02AF 0300-0309 030B-0332 0386 0388-038A 038C 038E-03A1 03A3-03CE "
    "0400-0481 048A-052F 0531-0556 0561-0587 05B0-05BD 05D0-05EA 0620-0669 066E-06D3 06F0-06F9 "
    "0900-0963 0966-0DF3 10D0-10FA 1200-135A 1E00-1EFF AC00-D7A3"
)
"""Beyond ASCII, with their combining marks. Telegram deletes U+030A and U+0333."""
UNSPACED_LETTERS = (
    "0E01-0E3A 0E40-0E4E 0E81-0ECD 1000-103F 1780-17D3 3005 3041-3096 3099-309A 30A1-30FC "
    "3400-4DB5 4E00-9FA5"
)
"""Of scripts that put no spaces between words."""
PICTURES = "2600-2767 1F300-1F64F 1F680-1F6C5 1F90C-1F9FF"
