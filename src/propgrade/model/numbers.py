"""Marks and points as people type them, and as we write them."""

import re
import unicodedata

DECIMAL = re.compile(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]?\d\d?)?")


def read_number(text: str) -> float | None:
    """None unless it is one finite number. A comma may be the decimal point."""
    plain = re.sub("[−–]", "-", unicodedata.normalize("NFKC", text)).strip()
    return float(plain.replace(",", ".")) if DECIMAL.fullmatch(plain) else None


def figure(value: float, places: int = 4) -> str:
    return f"{value:.{places}f}".rstrip("0").rstrip(".")


def count_of(count: float, noun: str) -> str:
    return f"{round(count, 2):g} {noun}{'' if count == 1 else 's'}"
