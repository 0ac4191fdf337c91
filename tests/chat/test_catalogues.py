"""The catalogues are whole, keep the placeholders and commands, and hold the disguise."""

import re
from string import Formatter

import pytest

from bot.chat.ui import locale, outcomes, storyteller, texts
from stega_core import errors
from tests import catalogues

GIVEAWAYS = {
    "es": "secret|ocult|escond|revel|contraseña|dueñ|propietari|círculo|invit|admit|operador",
    "fa": "راز|پنهان|مخفی|آشکار|رمز|گذرواژه|مالک|حلقه|دعوت|محرمانه",
    "ru": "секрет|тайн|пря[тч]|скры|раскр|парол|владел|круг|пригла|оператор",
    "zh": "秘密|隐|藏|揭|密码|口令|主人|所有者|圈|邀请|加密",
}


def markers(message):
    fields = {(name, spec) for _, name, spec, _ in Formatter().parse(message) if name}
    return fields, set(re.findall(r"(?<![a-z])/[a-z]+|STEGA_\w+?\b", message, re.ASCII))


@pytest.fixture(scope="module")
def messages():
    return [message for message in catalogues.template() if message.id]


@pytest.mark.parametrize("code", GIVEAWAYS)
def test_every_message_is_translated_with_the_same_placeholders(code, messages):
    assert locale.LOCALES[1:] == tuple(GIVEAWAYS) and len(messages) > 250
    catalogue = catalogues.read(code)
    assert len(catalogue) == len(messages)
    for message in messages:
        found = catalogue.get(message.id)
        assert found and not found.fuzzy, message.id
        forms = found.string if message.pluralizable else [found.string]
        english = message.id[0] if message.pluralizable else message.id
        assert len(forms) == (catalogue.num_plurals if message.pluralizable else 1)
        assert all(forms) and all(markers(form) == markers(english) for form in forms), english


@pytest.mark.parametrize("code", GIVEAWAYS)
def test_the_disguise_holds(code, messages):
    with locale.speaking(code):
        outward = [locale._(m.id) for m in messages if ("storyteller.py", None) in m.locations]
        assert storyteller.GREETING() in outward and len(storyteller.SHORT_DESCRIPTION()) <= 120
        assert re.search(GIVEAWAYS[code], texts.HELP(), re.IGNORECASE)
    assert not [words for words in outward if re.search(GIVEAWAYS[code], words, re.IGNORECASE)]


def test_plurals_errors_and_right_to_left_text():
    with locale.speaking("ru-RU"):
        ends = [texts.revealed(60 * count).split()[-1] for count in (1, 2, 5, 21)]
        assert ends == ["минуту.", "минуты.", "минут.", "минуту."]
        for error in (errors.StoryCutShort(part=1, parts=2), errors.MissingParts([2], 3)):
            assert not re.search("[a-z]", outcomes.error(error))
    with locale.speaking("es"):
        ends = [texts.revealed(60 * count).split()[-1] for count in (1, 2, 5)]
        assert ends == ["minuto.", "minutos.", "minutos."]
    with locale.speaking("fa"):
        assert "\u2066/help\u2069" in texts.UNKNOWN_COMMAND()
        assert "\u2068Club {0}\u2069" in texts.goes_to("Club {0}")
    with locale.speaking("de"):
        assert texts.revealed(60).endswith("in 1 minute.")
