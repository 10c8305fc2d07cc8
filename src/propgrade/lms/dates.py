"""Dates as an LMS writes them: in its user's language, and usually with no time zone."""

import contextlib
import re
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from typing import Any

from propgrade.model.course.times import parse_time


@cache
def any_language() -> Any:
    from dateparser.date import DateDataParser

    return DateDataParser(settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})


@cache
def lms_time(text: str) -> datetime | None:
    """None if it has no clock, or cannot be read in just one way, as 03/04/2027 cannot."""
    if not re.search(r"\d[:.]\d\d", text) or not re.search(r"\d{4}", text):
        return None
    if ":" in text:
        with contextlib.suppress(ValueError):
            time = parse_time(text, UTC)
            names_zone = time == parse_time(text, timezone(timedelta(hours=1)))
            return time.replace(tzinfo=UTC) if names_zone else time
    if re.search(r"\b\d\d?[-/._ ]+\d\d?[-/._ ]+\d{4}", text):
        return None
    found: datetime | None = any_language().get_date_data(text).date_obj
    return found
