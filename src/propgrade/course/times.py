"""Dates as people type them. Like nbgrader's gradebook, we keep UTC with no zone attached."""

import re
import warnings
from datetime import UTC, datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser


@cache
def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower().replace(" ", "_"):
                return ZoneInfo(known)
    raise ValueError(f"{name} is not a time zone; use a name such as Europe/Berlin")


def parse_time(text: str, zone: tzinfo) -> datetime:
    """`zone` applies unless the text names its own. A bare date means the end of that day."""
    advice = "write it as 2027-03-14 23:59, perhaps followed by a zone such as Europe/Berlin"
    if named := re.fullmatch(r"(.*\S)\s+([A-Za-z]+/[\w/+-]+)", text.strip()):
        text, zone = named[1], zone_named(named[2])
    text = re.sub(r"(?i)\b(?:UTC|GMT) ?(?=[+-]\d)", "", text)  # dateutil reverses UTC+2
    has_clock = re.search(r"(?i)\d:\d|\d ?[ap]\.?m\b|\dT\d", text)
    clock = (0, 0, 0) if has_clock else (23, 59, 59)
    may_start_with_day = not re.match(r"\s*\d{4}", text)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            one = parser.parse(text, default=datetime(2001, 1, 1, *clock))
            other = parser.parse(
                text, default=datetime(2004, 3, 2, *clock), dayfirst=may_start_with_day
            )
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        raise ValueError(f"cannot read the date {text!r}; {advice}") from None
    if one != other or not re.search(r"\d{4}", text):
        raise ValueError(f"the date {text!r} is incomplete or can be read two ways; {advice}")
    return as_utc(one, zone)


def as_utc(moment: datetime, zone: tzinfo) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def local_time(moment: datetime, zone: tzinfo) -> str:
    return moment.replace(tzinfo=UTC).astimezone(zone).strftime("%Y-%m-%d %H:%M %Z")
