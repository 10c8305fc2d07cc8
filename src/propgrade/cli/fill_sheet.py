"""`propgrade export --template`: writes the grades that may leave into the LMS's own sheet."""

from collections.abc import Sequence
from pathlib import Path

from propgrade.cli.kept import say_kept, say_worksheet_news
from propgrade.lms.columns import column_for
from propgrade.lms.filling import Filling, is_for
from propgrade.lms.sheets import Sheet
from propgrade.lms.systems import read_sheet
from propgrade.lms.worksheet import learn_from
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import write_file
from propgrade.model.numbers import count_of, figure
from propgrade.model.terminal import say, say_some
from propgrade.pages.publisher import Publisher, unlocked_publishers


def fill_sheet(
    course: Course,
    ids: Sequence[str] | None,
    output: Path,
    template: Path,
    title: str | None,
    partial: bool,
    overwrite: bool,
) -> None:
    sheet = read_sheet(template)
    with course.locked():
        publishers = list(unlocked_publishers(course, ids))
        publishers = publishers if ids else in_the_sheet(sheet, publishers, title)
        columns = [column_for(sheet, [each.assignment, each.title], title) for each in publishers]
        if len({column.index for column in columns}) < len(columns):
            raise Problem("Two assignments would share one column. Give one ID.")
        for publisher, column in zip(publishers, columns):
            if sheet.participants:
                say_worksheet_news(publisher, sheet.system, learn_from(sheet, publisher))
                publisher.tidy()
            filling = Filling(sheet, column, publisher, partial, overwrite)
            filling.run()
            publisher.refresh()
            say_filled(filling)
        write_file(output, sheet.content_with(columns))
    say(f"Upload {output} to {sheet.system.name}. {sheet.system.sheet_advice}".strip())


def in_the_sheet(sheet: Sheet, publishers: list[Publisher], title: str | None) -> list[Publisher]:
    """Of the assignments with grades, those that this sheet is for."""
    if not (graded := [each for each in publishers if each.students() or each.grades()]):
        raise Problem("There are no grades to export yet.")
    chosen = [each for each in graded if is_for(sheet, each, title)] or graded
    say_some("No column clearly fits", [each.assignment for each in graded if each not in chosen])
    return chosen


def say_filled(filling: Filling) -> None:
    sheet, column, records = filling.sheet, filling.column, filling.records
    unstated = "" if column.points else " (the sheet states no points)"
    grades = count_of(len(filling.written), "grade")
    say(
        f"{records.assignment}: {grades} in the column {column.title!r}, "
        f"out of {figure(filling.points)}{unstated}."
    )
    say_kept(records, filling.kept, "the sheet")
    skipped = f"Filled in, but {sheet.system.name} skips a grade above its maximum"
    say_some(skipped, filling.skipped_on_upload())
    say_some("In the sheet, but missing here", [sheet.label(row) for row in filling.missing()])
    say_some("Dropped", filling.dropped())
