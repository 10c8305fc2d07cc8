"""`propgrade collect`: from an LMS's download, or from the LMS itself, to `submitted/`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from propgrade.cli.arguments import Id, Student, here
from propgrade.cli.building import prepare
from propgrade.cli.kept import say_disputed_dates, say_worksheet_news
from propgrade.lms.collection import Collection
from propgrade.lms.downloads import read_download
from propgrade.lms.intake import Outcome, Taken
from propgrade.lms.system import System
from propgrade.lms.systems import read_sheet
from propgrade.lms.worksheet import learn_from
from propgrade.model.errors import Problem
from propgrade.model.numbers import count_of
from propgrade.model.terminal import say, say_some, with_progress
from propgrade.pages.publisher import Publisher
from propgrade.record.records import Records

KEPT = "Kept as it was (--force takes the download's)"
LINES = {
    Outcome.REPLACED: ("Replaced", "the earlier work is in {}"),
    Outcome.CORRECTED_REPLACED: (
        "Replaced",
        "the earlier work, with staff's corrections, is in {}",
    ),
    Outcome.EARLIER: (KEPT, "the download's attempt is an earlier one"),
    Outcome.UNORDERED: (KEPT, "nothing shows which is later, so it is held"),
    Outcome.OTHER_ASSIGNMENT: (KEPT, "the download's work is for {}"),
}


def collect(
    assignment: Id,
    source: Annotated[
        str,
        Argument(
            metavar="ZIP_DIR_OR_URL",
            help="A download of submissions, or the assignment's address in Canvas.",
        ),
    ],
    worksheet: Annotated[
        Path | None, Option("--sheet", help="Moodle's worksheet, for its times and groups.")
    ] = None,
    student: Student = None,
    force: Annotated[bool, Option("--force", help="Replace even later or corrected work.")] = False,
) -> None:
    course = here(or_classic=True)
    (assignment,) = course.chosen([assignment])
    sheet = read_sheet(worksheet) if worksheet else None
    if sheet and not sheet.system.traits.times_in_sheet:
        raise Problem(f"--sheet is for a worksheet with times. {sheet.system.name}'s has none.")
    download = read_download(source, course, assignment)
    if not download.claims:
        say_some("Not placed", download.unplaced)
        what = "no files yet" if download.remote else "no LMS's download, nor a folder per student"
        raise Problem(f"{source} holds {what}.")
    with course.locked():
        publisher = Publisher(course, prepare(course, [assignment])[1], assignment)
        collection = Collection(publisher, download, force)
        keys = collection.begin(student)
        taken = [collection.take(key) for key in with_progress(keys, len(keys), "Collecting")]
        publisher.read_roster()
        renamed = learn_from(sheet, publisher) if sheet else {}
        publisher.tidy()
        say_taken(assignment, download.system, list(filter(None, taken)))
        say_some("Other attempts, not used", collection.unused())
        say_some("Not placed", download.unplaced)
        say_what_is_open(publisher)
        if sheet:
            say_worksheet_news(publisher, sheet.system, renamed)
        elif download.remote:
            say_disputed_dates(publisher, download.system)
        elif download.system.traits.times_in_sheet and publisher.hand_ins.lateness_costs:
            name = download.system.name
            say(f"{name}'s download has no times. Grades wait for `export --template` or --sheet.")


def say_taken(assignment: str, system: System, taken: list[Taken]) -> None:
    lines: dict[str, list[str]] = defaultdict(list)
    for each in taken:
        if each.outcome in LINES:
            heading, words = LINES[each.outcome]
            lines[heading].append(f"{each.student}: {words.format(each.detail)}")
    outcomes = [each.outcome for each in taken]
    new, same = outcomes.count(Outcome.NEW), outcomes.count(Outcome.UNCHANGED)
    replaced = outcomes.count(Outcome.REPLACED) + outcomes.count(Outcome.CORRECTED_REPLACED)
    collected = count_of(new + replaced + same, "submission")
    say(
        f"{assignment}: {collected} collected from {system.name}: "
        f"{new} new, {replaced} replaced, {same} unchanged."
    )
    for heading, students in lines.items():
        say_some(heading, students)


def say_what_is_open(records: Records) -> None:
    hand_ins, students = records.hand_ins, records.students()
    late = [s for s in students if s in hand_ins.origins and hand_ins.origins[s].late]
    say_some(
        "Late, at a time that the LMS does not give", [s for s in late if not hand_ins.time(s)]
    )
    twins = [f"{s} and {twin}" for s in students for twin in records.gate.twins(s)]
    say_some("One person or two? Held until you `propgrade merge` or `release` them", twins)
    dropped = [s for s in records.folders if records.roster.is_dropped(s)]
    say_some("Dropped, so not graded", dropped)
