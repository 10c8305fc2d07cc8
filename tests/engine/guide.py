"""The assignments of docs/guides/exercise-kinds.md, as they are written there."""

import re

from propgrade.model.course.folders import Course
from propgrade.record.opening import readers
from tests.engine.harness import REPOSITORY, empty_course


def course_from_guide(root, assignment):
    room = empty_course(root, assignment)
    room.append("course.yml", f"  - id: {assignment}\n")
    guide = (REPOSITORY / "docs" / "guides" / "exercise-kinds.md").read_text()
    (root / "assignments" / "data").mkdir()
    for file, _, text in re.findall(r"(?ms)^`(\S+)`:\n\n(`{3,})\w+\n(.*?)^\2\n", guide):
        room.append(file, f"{text}\n")
    return room


def records_of(room):
    (reader,) = readers(Course.at(room.root), [room.assignment])
    return reader.current()


def marks_of(record, exercise):
    return next(marks for marks in record.report.exercises if marks.exercise == exercise)
