"""Each kind of exercise as notebook source: its stub, its model solution, and other answers."""

from collections.abc import Mapping
from pathlib import Path

from propgrade.author.exercise import Exercise
from propgrade.build.solutions.classes import ClassSolutions
from propgrade.build.solutions.functions import Solutions
from propgrade.build.solutions.stored import StoredSolutions

__all__ = ["Solutions", "solutions_of"]
KINDS = {"function": Solutions, "class": ClassSolutions, "stored": StoredSolutions}


def solutions_of(root: Path, exercise: Exercise, exercises: Mapping[str, Exercise]) -> Solutions:
    others = [
        n for n, other in exercises.items() if other is not exercise and other.kind != "stored"
    ]
    return KINDS[exercise.kind](root, exercise, others)
