"""Finds the exercises of another assignment that some model answers would give away."""

from collections.abc import Mapping
from pathlib import Path

from propgrade.build.assignment import Authored
from propgrade.build.support import holds_code, squeezed
from propgrade.errors import Problem


def given_away(root: Path, assignment: str, answers: Mapping[str, str]) -> list[str]:
    """One counts if the answers hold its code, or a function with its name and arguments."""
    try:
        models = Authored.load(root, assignment).model_sources()
    except Problem as problem:
        raise Problem(
            f"{assignment} is still open, and cannot be compared with these solutions: {problem}\n"
            "Mend it, or add --allow-overlap."
        ) from None
    text = squeezed("\n".join(answers.values()))
    return [
        name
        for name, source in models.items()
        if holds_code(text, source) or squeezed(source.partition("\n")[0]) in text
    ]
