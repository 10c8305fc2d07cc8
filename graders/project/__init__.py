"""Grades the project: a table, folds, two classes, cross-validation and what it shows."""

from graders.project.data import folds, tidy
from graders.project.models import error, kl, machine
from graders.project.results import best_error, best_m, curves, j2_and_error, what_leaks

__all__ = [
    "best_error",
    "best_m",
    "curves",
    "error",
    "folds",
    "j2_and_error",
    "kl",
    "machine",
    "tidy",
    "what_leaks",
]
