"""Dates as people type them. Like nbgrader's gradebook, we keep UTC with no zone attached."""

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

ABBREVIATED = re.compile(r"(?i)(.*\d:\d.*?)\s+(?!UTC|GMT)([a-z]{3,5})")
DASHED_CLOCK = re.compile(r"(\d{4}-\d\d-\d\d)[-_ T](\d\d)-(\d\d)-(\d\d)")
STAMP = re.compile(r"(20\d\d-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d{6})?) UTC")  # as nbgrader writes
YEARS = range(1900, 9000)
ADVICE = "write it as 2027-03-14 23:59, perhaps followed by a zone such as Europe/Berlin"
USUALLY_MEANT = {"PST": "America/Los_Angeles", "CDT": "America/Chicago"}  # not Manila or Havana


@cache
def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower().replace(" ", "_"):
                return ZoneInfo(known)
    raise ValueError(f"{name} is not a time zone; use a name such as Europe/Berlin")


def offsets_called(name: str, year: int, zones: Iterable[tzinfo]) -> set[timedelta | None]:
    seasons = (datetime(year, month, 15, tzinfo=zone) for zone in zones for month in (1, 7))
    return {moment.utcoffset() for moment in seasons if str(moment.tzname()).upper() == name}


@cache
def abbreviated_zone(name: str, year: int, nearby: tuple[tzinfo, ...]) -> tzinfo | None:
    """What EST or CET stands for: in a nearby zone, or else in every zone that uses it."""
    usual = [ZoneInfo(USUALLY_MEANT[name])] if name in USUALLY_MEANT else []
    offsets = (
        offsets_called(name, year, nearby)
        or offsets_called(name, year, usual)
        or offsets_called(name, year, map(ZoneInfo, available_timezones()))
    )
    if len(offsets) > 1:
        raise ValueError(f"{name} names several time zones; use a name such as America/Chicago")
    return timezone(offsets.pop() or timedelta()) if offsets else None


@lru_cache(maxsize=64)  # one student's time is asked for many times
def parse_time(text: str, zone: tzinfo, *nearby: tzinfo) -> datetime:
    """`zone` applies unless the text names its own. A bare date means the end of that day."""
    if stamp := STAMP.fullmatch(text):  # a class has thousands, and the general way is slow
        with suppress(ValueError):
            return datetime.fromisoformat(stamp[1])
    text, zone = without_zone_name(text.strip().strip("\"'"), zone, nearby)
    text = re.sub(r"(?i)\b(?:UTC|GMT) ?(?=[+-]\d)", "", text)  # dateutil reverses UTC+2
    text = DASHED_CLOCK.sub(r"\1 \2:\3:\4", text)  # and takes these dashes for a zone's sign
    may_start_with_day = not re.match(r"\d{4}", text)
    try:  # whatever the text leaves open comes out differently in these two readings
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            one = parser.parse(text.upper(), default=datetime(2001, 1, 1, 0))
            other = parser.parse(
                text.upper(), default=datetime(2004, 3, 2, 1), dayfirst=may_start_with_day
            )
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        raise ValueError(f"cannot read the date {text!r}; {ADVICE}") from None
    if one.date() != other.date() or str(one.year) not in text or one.year not in YEARS:
        raise ValueError(f"the date {text!r} is incomplete or can be read two ways; {ADVICE}")
    if one.hour != other.hour:
        one = one.replace(hour=23, minute=59, second=59)
    return as_utc(one, zone)


def without_zone_name(text: str, zone: tzinfo, nearby: tuple[tzinfo, ...]) -> tuple[str, tzinfo]:
    """The rest of the text, and the zone that it names, or else `zone`."""
    if named := re.fullmatch(r"(.*\S)\s+([A-Za-z]+/[\w/+-]+)", text):
        return named[1], zone_named(named[2])
    short, year = ABBREVIATED.fullmatch(text), re.search(r"20\d\d", text)
    if (
        short
        and year
        and (meant := abbreviated_zone(short[2].upper(), int(year[0]), (*nearby, zone)))
    ):
        return short[1], meant
    return text, zone


def as_utc(moment: datetime, zone: tzinfo) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def days_after(moment: datetime, days: int, zone: tzinfo) -> datetime:
    """When the zone's clock shows the same time again. If it does so twice, the later."""
    if not days:
        return moment
    on_the_clock = moment.replace(tzinfo=UTC).astimezone(zone) + timedelta(days=days)
    return max(as_utc(on_the_clock.replace(fold=fold), zone) for fold in (0, 1))


def days_begun(start: datetime, end: datetime, zone: tzinfo) -> int:
    """By the zone's clock, so that a day may have 23 or 25 hours."""
    days = max(0, (end - start).days - 1)
    while days_after(start, days, zone) < end:
        days += 1
    return days


def local_time(moment: datetime, zone: tzinfo) -> str:
    return moment.replace(tzinfo=UTC).astimezone(zone).strftime("%Y-%m-%d %H:%M %Z")


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def latest_of(moments: Iterable[datetime | None]) -> datetime | None:
    return max(filter(None, moments), default=None)


def is_same_time(one: datetime | None, other: datetime | None) -> bool:
    """To the minute: an LMS's 23:59 may end at 23:59:59."""
    return bool(one and other and abs(one - other) < timedelta(minutes=1))
