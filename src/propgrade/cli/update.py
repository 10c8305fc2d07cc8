"""`propgrade update`: brings the bundled course's improvements into a copy of it."""

import difflib
import re
from functools import cached_property
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from propgrade.build.updating import journal
from propgrade.build.updating.copied import (
    RECORD,
    Copied,
    copied_from,
    course_files,
    digests,
    plain,
)
from propgrade.build.updating.effects import differences, new_tasks, outline_of
from propgrade.build.updating.plan import Choices, UpdatePlan
from propgrade.build.updating.trial import ScratchBuilds
from propgrade.build.updating.usage import lessons_in
from propgrade.cli.arguments import (
    Yes,
    here,
)
from propgrade.model.course.classic import is_classic_course
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import write_file
from propgrade.model.home import BUNDLED
from propgrade.model.terminal import say, say_some
from propgrade.record.gradebook.database import Database

HOW_TO_SETTLE = """\
To settle one, run this again with --take NAME for the bundled version (yours is kept in
superseded/), or with --keep NAME to keep your files as they are and update the rest."""


def update(
    take: Annotated[
        list[str] | None, Option(metavar="NAME", help="Take the bundled version, over your edits.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Keep your edited files, and update the rest."),
    ] = None,
    skip: Annotated[list[str] | None, Option(metavar="NAME", help="Leave it as it is.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would change.")] = False,
    yes: Yes = False,
) -> None:
    """A NAME is an assignment, or the path of a file. Each option can be repeated."""
    refuse_classic_course(Path.cwd())
    with (course := here()).locked():
        update_course(course, Choices(take or [], keep or [], skip or []), dry_run, yes)


def refuse_classic_course(root: Path) -> None:
    if is_classic_course(root):
        raise Problem(
            "This is an ordinary nbgrader course, not a copy of the bundled one, so there is "
            "nothing to bring in. To get a newer engine, install it."
        )


def update_course(course: Course, choices: Choices, dry_run: bool, yes: bool) -> None:
    if dry_run:
        journal.refuse_if_unfinished(course.root)
    elif journal.is_unfinished(course.root):
        say("Finishing the update that was cut short.")
        say_where(course, journal.finish(course.root))
    proposal = Proposal(course, choices)
    proposal.describe()
    if not proposal.plan.taken:
        if not dry_run:
            write_file(course.root / RECORD, proposal.record())
        say("Nothing was changed." if proposal.plan.held else "The course is up to date.")
    elif not dry_run and (yes or typer.confirm("Update the course?")):
        proposal.carry_out()
    else:
        say("Nothing was changed.")


def say_where(course: Course, shelf: Path) -> None:
    say(f"Updated. The files that were replaced are in {shelf.relative_to(course.root)}/.")


def numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


class Proposal:
    def __init__(self, course: Course, choices: Choices) -> None:
        if course.root == BUNDLED.resolve():
            raise Problem("This is the bundled course itself. Run this in a copy from `init`.")
        present, bundled = course_files(course.root), course_files(BUNDLED)
        copied = copied_from(course.root, digests(present), digests(bundled))
        if numbers(copied.version) > numbers(Copied.now({}).version):
            raise Problem(
                f"This course is from propgrade {copied.version}. Install that, or later."
            )
        self.course, self.plan = course, UpdatePlan(present, copied.files, bundled, choices)
        self.outlines = {name: outline_of(course, present, name) for name in self.affected()}
        self.hold_new_tasks()
        self.plan.hold_what_breaks(ScratchBuilds(course))

    @cached_property
    def handed_in(self) -> dict[str, int]:
        """How many students have work in each assignment that has been built or worked on."""
        course, counts = self.course, {}
        has_gradebook = not course.db_file or course.db_file.exists()
        db = Database(course, writes=False) if has_gradebook else None
        for name in course.chosen(None):
            graded = db.rows("propgrade_result", assignment=name) if db else []
            students = {*course.students(name), *(row.student for row in graded)}
            if students or course.folder("release", name).exists():
                counts[name] = len(students)
        return counts

    def affected(self) -> list[str]:
        return [name for name in self.handed_in if self.plan.changes_for(name)]

    def hold_new_tasks(self) -> None:
        """Nobody loses points for a task that was not in their notebook, unless staff say so."""
        plan = self.plan
        for name, old in self.outlines.items():
            if self.handed_in[name] and name in plan.taken and not plan.is_chosen(name):
                new = outline_of(self.course, plan.bundled, name)
                if tasks := new_tasks(old, new):
                    plan.held[name] = (
                        f"it adds {', '.join(tasks)}, which the work handed in lacks. "
                        f"For the next term, --take {name}."
                    )

    def record(self) -> bytes:
        return Copied.now(self.plan.record()).as_json()

    def describe(self) -> None:
        plan, result = self.plan, self.plan.result()
        for path in plan.conflicts:
            if path in plan.present and path not in plan.skip:
                say(difference(path, plan.present[path], plan.bundled.get(path)))
        taken = sorted(plan.taken.items(), key=lambda item: ("/" in item[0], item[0]))
        say_some("To update", [self.summary(unit, paths) for unit, paths in taken])
        say_some("Held back", [f"{unit}: {reason}" for unit, reason in plan.held.items()])
        say_some("Failing already", [f"{name}: {why}" for name, why in plan.broken.items()])
        if plan.conflicts:
            say(f"{HOW_TO_SETTLE}\nThe bundled files are in {BUNDLED}.")
        offered = lessons_in(plan.bundled) & lessons_in(result) - {*self.course.chosen(None)}
        for name in sorted(offered):
            say(f"On offer: {name}. To teach it, add `- id: {name}` to course.yml's assignments.")
        for name in self.affected():
            self.describe_effect(name)

    def summary(self, unit: str, paths: list[str]) -> str:
        plan = self.plan
        added = sum(path not in plan.present for path in paths)
        removed = sum(path not in plan.bundled for path in paths)
        counts = {"replaced": len(paths) - added - removed, "added": added, "removed": removed}
        words = [what if paths == [unit] else f"{n} {what}" for what, n in counts.items() if n]
        edited = [p for p in paths if p in plan.ours and plan.ours[p] != plan.copied.get(p)]
        return f"{unit}: {', '.join(words)}" + "".join(f"; over your {path}" for path in edited)

    def describe_effect(self, name: str) -> None:
        plan, count = self.plan, self.handed_in[name]
        if not count and name not in plan.taken:
            return
        old, new = self.outlines.get(name), outline_of(self.course, plan.result(), name)
        if count:
            source = "is updated" if name in plan.taken else "uses files that are updated"
            say(f"Graded work is affected: {name} {source}, and has {count} handed in.")
            regrade = "It must be graded again, and automatic marks may move."
            say("\n".join(f"  {line}" for line in [*differences(old, new), regrade]))
        elif tasks := new_tasks(old, new):
            say(f"{name} gains {', '.join(tasks)}. If students have its notebook, --skip {name}.")

    def carry_out(self) -> None:
        plan, root = self.plan, self.course.root
        if course_files(root) != plan.present:
            raise Problem(
                "The course was edited meanwhile, so nothing was changed. Run this again."
            )
        files = {path: plan.bundled.get(path) for paths in plan.taken.values() for path in paths}
        graded = [name for name in self.affected() if self.handed_in[name]]
        journal.begin(root, files | {RECORD: self.record()}, graded)
        say_where(self.course, journal.finish(root))
        say(f"Now run `propgrade {' '.join(['grade', *graded]) if graded else 'build'}`.")


def difference(path: str, yours: bytes, bundled: bytes | None) -> str:
    if bundled is None:
        return f"You edited {path}, which the bundled course has removed or renamed.\n"
    if b"\0" in yours + bundled:
        return f"Your {path} differs from the bundled one. It is not text.\n"
    old, new = (plain(each).decode(errors="replace").splitlines() for each in (yours, bundled))
    lines = difflib.unified_diff(old, new, f"yours/{path}", f"bundled/{path}", lineterm="")
    return "\n".join([*lines, ""])
