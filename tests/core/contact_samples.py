"""Names, and copies of a card or an export, that both implementations are held to."""

import textwrap

ALIKE = [
    ("Bob", "Bob\u200b"),
    ("Bob", "\u200eBob"),
    ("Bob", "B\u00ado\u2060b\ufe0f\U000e0041"),
    ("Bob", "Bob \u3164"),
    ("Bob", "\u0412\u043eb"),
    ("Bob", "B\u03bfb"),
    ("Bob", "ＢＯＢ"),
    ("Bob", "\U0001d401ob"),
    ("Ivan Bob", "\u0406van \u0412ob"),
    ("Вера", "Bepa"),
    ("Вера", "ВЕРА"),
    ("Οδυσσέας", "ΟΔΥΣΣΈΑΣ"),
    ("Straße", "STRASSE"),
    ("José", "jose\u0301"),
    ("O'Neil", "O’Neil"),
    ("علی", "علي"),
    ("کریم", "كريم"),
    ("علی\u200cرضا", "عـليرضا"),
    ("ガク", "ｶﾞｸ"),
]
DIFFERENT = [
    ("Marnie", "Mamie"),
    ("Ian", "Lan"),
    ("Ali", "All"),
    ("Bob 1", "Bob l"),
    ("José", "Jose"),
    ("Sıla", "Sila"),
    ("Вова", "Boba"),
    ("Нина", "Nina"),
    ("Андрей", "Андреи"),
    ("پریا", "ثریا"),
    ("کل", "گل"),
    ("דן", "דו"),
    ("ดา", "ตา"),
    ("석기", "서끼"),
    ("李明", "李朋"),
    ("Ann Lee", "Annlee"),
]


def copies(text):
    """As mail, messengers and editors pass a text on."""
    narrow = "\n".join(textwrap.wrap(text, 17, break_on_hyphens=False))
    return [
        f"My backup, 29 December\n\n{text}",
        f"Subject: stega-bot contacts 1\nFrom: Ann <ann@example.org>\n\n{text}",
        f"```text\n{text}```\n",
        f"Ann wrote:\n{textwrap.indent(text, '> > ')}\nThanks",
        f"{text}\nSent from my iPhone\n",
        f"{text}Ann\n-- \nОтправлено с телефона",
        f"{text}\nAnn wrote:\n{textwrap.indent(text, '> ')}",
        f"“{text.strip()}”",
        textwrap.indent(narrow, "> "),
        " ".join(text.split()),
        text[0].upper() + text[1:].replace(" ", "\u00a0").replace("\n", "\u200f\u2028"),
        "\ufeff" + text.replace("\n", " \r\n\r\n"),
    ]
