"""Times of day in a time zone: as an owner types them, and as moments."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from bot.errors import Refused

MOST = 12

_TIME = re.compile(r"(?<![\w+:-])\d+(?:[:.٫h]\d+)?(?: ?[ap]\.? ?m\b\.?)?")
_BETWEEN = re.compile(r"[\s,،、;؛&]+")


def _zone(words: list[str]) -> str:
    """By its whole name or by its city, with spaces for underscores."""
    zones = sorted(available_timezones(), key=lambda zone: (-len(zone), zone))
    known = {zone.rpartition("/")[2].lower(): zone for zone in zones}
    known |= {zone.lower(): zone for zone in zones}
    # The database's names for offsets have the opposite sign to what people mean.
    known |= {f"{name}{h:+}": f"Etc/GMT{-h:+}" for name in ("gmt", "utc") for h in range(-12, 15)}
    for start in range(len(words)):
        if zone := known.get("_".join(words[start:])):
            if others := [word for word in words[:start] if word not in ("and", "in", "at")]:
                raise Refused("bad_time", time=others[0][:20])
            return zone
    raise Refused("bad_zone")


def _clock(typed: str) -> str:
    try:
        spelt = re.sub(r"^(\d+)(?:[:.٫h](\d+))?", lambda m: f"{m[1]}:{m[2] or '00'}", typed)
        if re.match(r"\d\d?:\d\d(?!\d)", spelt):
            spelt = re.sub(r"[. ]", "", spelt)
            return f"{parser.parse(spelt, default=datetime(2000, 1, 1)):%H:%M}"
    except (ValueError, OverflowError):
        pass
    raise Refused("bad_time", time=typed[:20])


def parse(text: str) -> tuple[str, str]:
    """Such as "9:00, 6.30 pm Europe/Berlin", into "09:00 18:30" and the zone. "off" gives none."""
    plain = "".join(
        str(unicodedata.decimal(char, char))
        for char in unicodedata.normalize("NFKC", text[:500]).lower()
        if unicodedata.category(char) != "Cf"
    )
    if plain.strip(" .") == "off":
        return "", ""
    times = sorted({_clock(typed) for typed in _TIME.findall(plain)})
    if not 0 < len(times) <= MOST:
        raise Refused("bad_times", most=MOST)
    return " ".join(times), _zone(_BETWEEN.sub(" ", _TIME.sub(" ", plain)).strip(" .").split())


def after(start: float, clocks: str, zone_name: str) -> Iterator[float]:
    """Every later moment at which the zone's clocks show one of the times that `parse` gave."""
    zone = ZoneInfo(zone_name)
    for days in count():
        day = datetime.fromtimestamp(start, zone).date() + timedelta(days)
        for clock in clocks.split():
            if (
                moment := datetime.combine(day, time.fromisoformat(clock), zone).timestamp()
            ) > start:
                yield moment
