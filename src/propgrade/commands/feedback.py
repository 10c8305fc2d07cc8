"""`propgrade feedback`: brings the pages up to date with manual marks, and zips them."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from propgrade.commands.prepare import recorders
from propgrade.course.folders import Course
from propgrade.terminal import say, say_some


def feedback(
    course: Course, ids: Sequence[str] | None, only: str | None, output: Path | None
) -> None:
    pages: dict[str, Path] = {}
    outdated = []
    for recorder in recorders(course, ids):
        recorder.publish(records := recorder.current(only))
        present = set(recorder.students())
        for student, record in records.items():
            if not (student in present and (record.work or record.is_outdated)):
                continue
            if record.is_outdated:
                outdated.append(f"{student} ({recorder.assignment})")
                continue
            origin = recorder.origins.get(student)
            prefix = (
                origin.prefix if origin and origin.prefix else f"{student}/{recorder.assignment}/"
            )
            for page in recorder.views(student, "feedback").values():
                pages[prefix + page.name] = page
    if output:
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, page in pages.items():
                archive.write(page, name)
    say(f"{len(pages)} feedback pages are up to date" + (f", and in {output}." if output else "."))
    say_some("Not graded since they were handed in", outdated)
