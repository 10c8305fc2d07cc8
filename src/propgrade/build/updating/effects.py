"""What an update would do to an assignment that students have already worked on."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from propgrade.author.loading import load_graders
from propgrade.build.strategy import strategy_digest
from propgrade.build.updating.copied import Files
from propgrade.build.updating.trial import in_scratch_copy
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.numbers import count_of


@dataclass
class Outline:
    """How an assignment is marked."""

    points: dict[str, float] = field(default_factory=dict)  # of each exercise and question
    laws: dict[str, tuple[float, str]] = field(default_factory=dict)  # points, and strategy


def read_outline(course: Course, assignment: str) -> Outline:
    graders = load_graders(course.root, assignment)
    outline = Outline({name: question.points for name, question in graders.questions.items()})
    for name, exercise in graders.exercises.items():
        outline.points[name] = exercise.points
        for law in exercise.laws:
            strategy = strategy_digest(exercise.course, law, course.settings.seed)
            outline.laws[f"{name}.{law.name}"] = law.points, strategy
    return outline


def outline_of(course: Course, files: Files, assignment: str) -> Outline | None:
    """None if its graders do not load."""
    try:
        return in_scratch_copy(course, files, read_outline, assignment)
    except Problem:
        return None


def new_tasks(old: Outline | None, new: Outline | None) -> list[str]:
    return [name for name in new.points if name not in old.points] if old and new else []


def differences(old: Outline | None, new: Outline | None) -> Iterator[str]:
    if not (old and new):
        yield "Its graders do not load, so the two versions cannot be compared."
        return
    for name in old.points | new.points:
        if name not in old.points:
            points = count_of(new.points[name], "point")
            yield f"{name} is new, for {points}. Earlier work earns none."
        elif name not in new.points:
            yield f"{name} is removed, with its {count_of(old.points[name], 'point')}."
        elif old.points[name] != new.points[name]:
            yield f"{name} goes from {count_of(old.points[name], 'point')} to {new.points[name]:g}."
    both = [(old.laws[name], new.laws[name]) for name in old.laws.keys() & new.laws.keys()]
    counts = {
        "added": len(new.laws) - len(both),
        "removed": len(old.laws) - len(both),
        "reweighted": sum(before[0] != after[0] for before, after in both),
        "with new cases": sum(before[1] != after[1] for before, after in both),
    }
    if words := [f"{count} {what}" for what, count in counts.items() if count]:
        yield f"Properties: {', '.join(words)}."
    else:
        yield "It keeps its properties' names, points and cases."
