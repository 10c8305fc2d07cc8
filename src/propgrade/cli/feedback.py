"""`propgrade feedback`: brings the pages up to date with manual marks, and zips them."""

import zipfile
from pathlib import Path

from propgrade.cli.arguments import Ids, OptionalOutput, Student, here
from propgrade.lms.outbox import Outbox
from propgrade.model.course.outputs import check_feedback_zip
from propgrade.model.terminal import say, say_some
from propgrade.pages.publisher import publishers


def feedback(ids: Ids = None, student: Student = None, output: OptionalOutput = None) -> None:
    course = here(or_classic=True)
    if output:
        check_feedback_zip(course, output)
    pages: dict[str, Path] = {}
    ready, waiting = 0, []
    for recorder in publishers(course, ids):
        outbox = Outbox(recorder, student and recorder.roster.known(student))
        pages.update(outbox.for_lms() if output else ())
        ready += sum(len(outbox.pages(record)) for record in outbox.ready)
        waiting += outbox.waiting
    say(f"{ready} feedback pages are up to date.")
    if output:
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, page in pages.items():
                archive.write(page, name)
        say(f"{output} holds {len(pages)}.")
    say_some("Not ready to go out", waiting)
