"""`propgrade feedback`: brings the pages up to date with manual marks, and sends them out."""

import zipfile
from pathlib import Path
from typing import Annotated

from typer import Option

from propgrade.cli.arguments import EvenIfOpen, Ids, OptionalOutput, Student, here
from propgrade.cli.kept import say_kept
from propgrade.lms.outbox import Outbox
from propgrade.lms.systems import system_named
from propgrade.model.course.folders import Course
from propgrade.model.course.outputs import check_feedback_zip
from propgrade.model.errors import Problem
from propgrade.model.files import write_file
from propgrade.model.numbers import count_of
from propgrade.model.terminal import say, say_some
from propgrade.pages.publisher import publishers


def feedback(
    ids: Ids = None,
    student: Student = None,
    output: OptionalOutput = None,
    exchange: Annotated[
        Path | None,
        Option(
            exists=True,
            file_okay=False,
            help="Put the pages in this folder of nbgrader's exchange.",
        ),
    ] = None,
    even_if_open: EvenIfOpen = False,
) -> None:
    course = here(or_classic=True)
    if output and exchange:
        raise Problem("Give -o or --exchange, not both.")
    if output:
        check_feedback_zip(course, output)
    pages: dict[str, Path] = {}
    advice = set()
    for publisher in publishers(course, ids):
        grades = publisher.refresh(student and publisher.roster.known(student))
        outbox = Outbox(publisher, grades.values())
        ready = sum(len(outbox.pages(record)) for record in outbox.ready)
        if output or exchange:
            if not even_if_open:
                outbox.keep_while_open()
            pages |= outbox.for_lms() if output else outbox.for_exchange()
            outbox.note_sent()
            unmarked = [each.student for each in outbox.ready if each.status == "awaiting marking"]
            say_some("Sent with some answers still to be marked", unmarked)
        if grades or ids:
            say(f"{publisher.assignment}: {ready} feedback pages are up to date.")
        say_kept(publisher, outbox.kept, "the LMS")
        advice |= {system_named(o.system).feedback_advice for o in outbox.hand_ins.origins.values()}
    if output:
        write_zip(output, pages)
        say(" ".join([f"{output} holds {len(pages)}.", *sorted(filter(None, advice))]))
    elif exchange:
        release(course, exchange, pages)


def write_zip(output: Path, pages: dict[str, Path]) -> None:
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, page in pages.items():
            archive.write(page, name)


def release(course: Course, exchange: Path, pages: dict[str, Path]) -> None:
    if not pages:
        raise Problem("No feedback was sent: no graded work is ready for the exchange.")
    for name, page in pages.items():
        write_file(exchange / name, page.read_bytes())
        (exchange / name).chmod(0o664 if course.is_group_shared else 0o644)
    say(f"Released {count_of(len(set(pages.values())), 'page')}.")
