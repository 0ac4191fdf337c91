import pytest

from bot.errors import Refused
from bot.service import times


@pytest.mark.parametrize(
    "typed",
    [
        "9:00، 18:30 Asia/Tehran",
        "۹:۰۰ ۱۸:۳۰ Asia/Tehran",
        "\u200f٩٫٠٠؛ ١٨٫٣٠ asia/tehran",
        "9am and 6:30 pm Tehran",
        "9 a.m., 6.30 P.M. in Tehran.",
        "９：００，１８：３０、Asia/Tehran",
        "Asia/Tehran 18h30; 09.00\n9:00",
    ],
)
def test_times_are_read_as_people_type_them(typed):
    assert times.parse(typed) == ("09:00 18:30", "Asia/Tehran")


def test_noon_midnight_a_city_of_two_words_and_off():
    assert times.parse("12 am 12pm new york") == ("00:00 12:00", "America/New_York")
    assert times.parse("9:00 Etc/GMT+3") == ("09:00", "Etc/GMT+3")
    assert times.parse("9:00 GMT+3") == times.parse("9 utc+3") == ("09:00", "Etc/GMT-3")
    assert times.parse(" Off ") == ("", "")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("25:00 UTC", "bad_time"),
        ("9:5 UTC", "bad_time"),
        ("13 am UTC", "bad_time"),
        ("6 вечера Europe/Moscow", "bad_time"),
        ("1830 UTC", "bad_time"),
        ("UTC", "bad_times"),
        ("9:00", "bad_zone"),
        ("9:00 UTC+3:30", "bad_zone"),
    ],
)
def test_what_cannot_be_read_is_blamed_and_nothing_else(typed, cause):
    with pytest.raises(Refused, match=f"^{cause}$"):
        times.parse(typed)
