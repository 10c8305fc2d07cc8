"""Finds the exercises of another assignment that some model answers would give away."""

import re
from collections.abc import Mapping
from pathlib import Path

from propgrade.author.leaks import holds_code
from propgrade.author.loading import load_graders
from propgrade.model.errors import Problem

HEADER = re.compile(r"(?m)^ *((?:def|class) .*:)$")


def given_away(root: Path, assignment: str, answers: Mapping[str, str]) -> list[str]:
    """One counts if the answers hold its code, or a definition with its name and arguments."""
    try:
        exercises = load_graders(root, assignment).exercises
        models = {name: each.solution_cell() for name, each in exercises.items()}
    except Problem as problem:
        raise Problem(
            f"{assignment} is still open, and cannot be compared with these solutions: {problem}\n"
            "Mend it, or add --allow-overlap."
        ) from None
    code = "\n".join(answers.values())
    headers = {*HEADER.findall(code)}
    return [
        name
        for name, cell in models.items()
        if holds_code(code, cell) or headers.intersection(HEADER.findall(cell)[:1])
    ]
