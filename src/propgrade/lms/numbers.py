"""Numbers as grade sheets hold them."""

import re
import unicodedata

from propgrade.model.errors import Problem

NUMBER = r"\d[\d.,]*"


def as_number(text: str) -> float:
    digits = re.sub(r"\s", "", unicodedata.normalize("NFKC", text)).replace(",", ".")
    if re.fullmatch(r"(?i)\d(\.\d+)?e[+-]?\d\d?", digits):
        return float(digits)
    if not re.fullmatch(NUMBER, digits):
        raise Problem(f"The sheet's points, {text!r}, are not a number.")
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
        raise Problem(f"The sheet's points, {text}, can be read two ways. Write them more plainly.")
    whole, mark, fraction = digits.rpartition(".")
    return float(whole.replace(".", "") + mark + fraction)


def is_among(text: str, grades: list[float]) -> bool:
    """Whether a cell holds one of these grades, however a spreadsheet has padded it."""
    try:
        return round(float(text.replace(",", ".")), 2) in grades
    except ValueError:
        return False
