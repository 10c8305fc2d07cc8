"""Which column of a sheet is an assignment's. Where that is not clear, none is."""

import re
import unicodedata
from collections.abc import Sequence

from propgrade.lms.sheets import Column, Sheet, plain_words
from propgrade.model.errors import Problem
from propgrade.model.numbers import read_number

# What a title may hold besides the assignment's name, as in `Homework 3: Perceptron`.
LABEL = (
    r"(?:(?:programming |coding )?(?:assignment|homework|exercises?|lab|notebook|problem set)"
    r"|hw|ps|pset|pa|sheet|week|unit|module|the)(?: ?\d+)?|a\d+"
)
LABELS = re.compile(rf"(?:\d+ )?(?:(?:{LABEL}) )*")


def mentions(title: str, name: str) -> bool:
    return f" {plain_words(name)} " in f" {plain_words(title)} "


def is_exactly(title: str, name: str) -> bool:
    return plain_words(title).replace(" ", "") == plain_words(name).replace(" ", "")


def is_clearly(title: str, names: Sequence[str]) -> bool:
    """`Lab 2: Perceptron` is the perceptron's; `Perceptron quiz` and `Perceptron 2` may not be."""
    rest = whole = f" {plain_words(title)} "
    for name in sorted(map(plain_words, names), key=len, reverse=True):
        rest = rest.replace(f" {name} ", " ")
    is_numbered_after = not re.match(r" \d", whole) and re.match(r" \d", rest)
    return rest != whole and not is_numbered_after and bool(LABELS.fullmatch(rest[1:]))


def fitting(sheet: Sheet, names: Sequence[str], asked: str | None) -> list[Column]:
    """`names` are the assignment's id and title."""
    columns = sheet.columns
    if asked:
        whole = [c for c in columns if sheet.names[c.index] == plain_words(asked)]
        return whole or [c for c in columns if plain_words(c.title) == plain_words(asked)]
    if sheet.system.has_sheet_per_assignment:
        return columns
    exact = [c for c in columns if any(is_exactly(c.title, name) for name in names)]
    return exact or [c for c in columns if is_clearly(c.title, names)]


def column_for(sheet: Sheet, names: Sequence[str], asked: str | None) -> Column:
    if len(found := fitting(sheet, names, asked)) == 1:
        if not found[0].takes_numbers:
            raise Problem(
                f"The column {found[0].title!r} takes words from a scale, not points. Give the "
                f"assignment points in {sheet.system.name}, and download the sheet again."
            )
        return found[0]
    near = found or [c for c in sheet.columns if not asked and mentions(c.title, names[0])]
    choices = "; ".join(sheet.header[column.index] for column in found or sheet.columns)
    raise Problem(
        f"{'Several columns fit' if len(near) > 1 else 'No column clearly fits'} "
        f"{asked or names[0]}. Name one with --column: {choices or 'the sheet has none for grades'}"
    )


def points_of(column: Column) -> float:
    """0 where the sheet states none. Thousands may be set apart by a point, a comma or a space."""
    digits = re.sub(r"\s", "", unicodedata.normalize("NFKC", column.points))
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        raise Problem(
            f"The sheet's points, {digits}, can be read two ways. Write them more plainly."
        )
    points = read_number(re.sub(r"[.,](?=\d{3}[.,])", "", digits or "0"))
    if points is None or points < 0:
        raise Problem(f"The sheet's points, {column.points!r}, are not a number.")
    return points
