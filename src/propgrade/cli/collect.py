"""`propgrade collect`: from an LMS's download, or from Canvas itself, to `submitted/`."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from propgrade.cli.arguments import (
    Id,
    Student,
    here,
)
from propgrade.cli.building import prepare
from propgrade.lms.archive import list_download
from propgrade.lms.attempts import Claims, files_of, latest
from propgrade.lms.canvas import CanvasAssignment, is_address
from propgrade.lms.closing import note_canvas_dues, note_moodle_dues
from propgrade.lms.downloads import Download, sort_out
from propgrade.lms.intake import Arrival, Intake
from propgrade.lms.moodle import learn_from
from propgrade.lms.sheets import Sheet
from propgrade.model.course.times import as_utc
from propgrade.model.errors import Problem
from propgrade.model.holds import Hold, Reason
from propgrade.model.terminal import say, say_some, with_progress
from propgrade.pages.publisher import Publisher
from propgrade.record.gradebook.facts import Attempt, Due, Group, InLms, Systems, Traits
from propgrade.record.gradebook.people import Origin, put_origin
from propgrade.record.roster.naming import Naming

SAMPLE = 9  # students whose work shows whether this is the right download


def collect(
    assignment: Id,
    source: Annotated[str, Argument(metavar="ZIP_DIR_OR_URL")],
    worksheet: Annotated[
        Path | None, Option("--sheet", help="Moodle's worksheet, for times and teams.")
    ] = None,
    student: Student = None,
    force: Annotated[bool, Option("--force", help="Take it, whatever is there now.")] = False,
) -> None:
    course = here(or_classic=True)
    (assignment,) = course.chosen([assignment])
    sheet = Sheet.read(worksheet) if worksheet else None
    if sheet and sheet.system != "Moodle":
        raise Problem(f"--sheet is for Moodle's worksheet. {sheet.system}'s sheet has no times.")
    if is_address(source):
        download = CanvasAssignment(source).download(assignment)
    else:
        download = sort_out(list_download(Path(source)), assignment)
    if not download.claims:
        say_some("Not placed", download.unplaced)
        what = "no files yet" if download.address else "no LMS's download, nor a folder per student"
        raise Problem(f"{download.address or source} holds {what}.")
    with course.locked():
        recorder = Publisher(course, prepare(course, [assignment])[1], assignment)
        collection = Collection(recorder, download, force)
        collection.run(student)
        recorder.read_roster()
        renamed = learn_from(sheet, recorder) if sheet else []
        if download.address:
            note_canvas_dues(recorder, download.own_dues)
        if sheet:
            note_moodle_dues(recorder, sheet)
        recorder.tidy()
        collection.report()
        say_some("By their email", renamed)
        say_what_is_open(recorder, has_times=bool(sheet) or download.system != "Moodle")


class Collection:
    """One download. Its people go by the LMS's keys, and `ids` gives ours."""

    def __init__(self, recorder: Publisher, download: Download, force: bool) -> None:
        self.recorder, self.download, self.intake = recorder, download, Intake(recorder, force)
        self.claims: dict[str, Claims] = defaultdict(list)
        for claim, entry in download.claims:
            self.claims[claim.key].append((claim, entry))
        is_answers = self.intake.recogniser.defines_exercises
        self.attempts = {key: latest(claims, is_answers) for key, claims in self.claims.items()}
        self.origins = {key: self.origin_of(attempt) for key, attempt in self.attempts.items()}
        naming = Naming(recorder.roster, recorder.assignment, self.origins.values())
        self.ids = {key: naming.id_of(origin) for key, origin in self.origins.items()}

    def origin_of(self, attempt: Claims) -> Origin:
        claim = max((claim for claim, _ in attempt), key=lambda claim: claim.upload)
        return Origin(self.download.system, claim.key, claim.name, claim.prefix, claim.late)

    def run(self, only: str | None) -> None:
        hand_ins, groups = self.recorder.hand_ins, self.download.groups
        owners: dict[str, str] = {}  # a group's work stays where it is, with its marks
        for keys in groups:
            owner = max(keys, key=lambda key: hand_ins.has_folder(self.ids[key]))
            owners |= dict.fromkeys(keys, owner)
        student = only and self.recorder.roster.resolve(only)
        keys = [key for key, name in self.ids.items() if student in (None, name, key)]
        if not keys:
            raise Problem(f"The download holds no work of {only!r}.")
        wanted = list(dict.fromkeys(owners.get(key, key) for key in keys))
        if not self.intake.force:
            self.check_assignment(wanted)
        self.note_system()
        if self.download.address:
            self.note_canvas({key: owners.get(key, key) for key in self.ids}, set(wanted))
        for key in with_progress(wanted, len(wanted), "Collecting"):
            try:
                self.intake.take(self.ids[key], self.arrival(key))
            except Problem as problem:
                self.download.unplaced.append(f"the work of {self.ids[key]}: {problem}")

    def note_system(self) -> None:
        facts, name = self.recorder.roster.facts, self.download.system
        traits = Traits(name in ("Canvas", "Brightspace", "folders"), name == "Moodle")
        with self.recorder.db.transaction():
            facts.put(Systems(facts.get(Systems).traits | {name: traits}))

    def check_assignment(self, keys: list[str]) -> None:
        whose = self.intake.recogniser.other_assignment
        sample = [whose(files_of("", self.attempts[key], [])) for key in islice(keys, SAMPLE)]
        others = Counter(filter(None, sample))
        if 2 * others.total() > len(sample):
            raise Problem(
                f"This work is for {others.most_common(1)[0][0]}, not {self.recorder.assignment}, "
                "so nothing was collected. If that is wrong, add --force."
            )

    def arrival(self, key: str) -> Arrival:
        attempt = self.attempts[key]
        claim, unread = attempt[0][0], {c.unread_time for c, _ in self.claims[key]} - {""}
        upload = max(claim.upload for claim, _ in attempt)
        packed = max((entry.packed for _, entry in attempt if entry.packed), default=None)
        arrival = Arrival(
            self.origins[key],
            Attempt(time=claim.time, upload=upload, packed=packed),
            partial(files_of, self.ids[key], attempt, self.download.unplaced),
        )
        if claim.unread_time:
            arrival.time_hold = Hold(Reason.TIME_UNCLEAR, claim.unread_time)
        if unread and len(attempt) < len(self.claims[key]):
            arrival.order_hold = Hold(Reason.ATTEMPT_DATES_UNCLEAR)
        return arrival

    def note_canvas(self, owners: dict[str, str], wanted: set[str]) -> None:
        """What only Canvas's API knows: groups, and each student's due date."""
        recorder, download, facts = self.recorder, self.download, self.recorder.facts
        members = {owners[keys[0]]: [self.ids[key] for key in keys] for keys in download.groups}
        with recorder.db.transaction():
            in_lms = InLms("Canvas", download.points, download.address, in_utc(download.due))
            facts.put(in_lms)
            for key, student in self.ids.items():
                if owners[key] not in wanted:
                    continue
                if owners[key] != key:
                    put_origin(recorder.db, recorder.assignment, student, self.origins[key])
                facts.put(Group(members.get(key, [])), student)
                is_own = key in download.own_dues
                facts.put(Due(is_own, in_utc(download.own_dues.get(key))), student)

    def report(self) -> None:
        told = self.intake.told
        new, unchanged = told.pop("new", []), told.pop("unchanged", [])
        count, system = len(new) + len(unchanged) + len(told["Replaced"]), self.download.system
        say(
            f"{self.recorder.assignment}: {count} submissions collected from {system}: "
            f"{len(new)} new, {len(told['Replaced'])} replaced, {len(unchanged)} unchanged."
        )
        for heading, lines in told.items():
            say_some(heading, lines)
        unused = [
            str(entry)
            for key, claims in self.claims.items()
            for claim, entry in claims
            if (claim, entry) not in self.attempts[key]
        ]
        say_some("Other attempts, not used", unused)
        say_some("Not placed", self.download.unplaced)


def in_utc(moment: datetime | None) -> datetime | None:
    return moment and as_utc(moment, UTC)


def say_what_is_open(recorder: Publisher, has_times: bool) -> None:
    hand_ins, students = recorder.hand_ins, recorder.students()
    late = [s for s in students if s in hand_ins.origins and hand_ins.origins[s].late]
    say_some(
        "Late, at a time that the LMS does not give", [s for s in late if not hand_ins.time(s)]
    )
    twins = [f"{s} and {twin}" for s in students for twin in recorder.gate.twins(s)]
    say_some("One person or two? Held until you `propgrade merge` or `release` them", twins)
    dropped = [s for s in recorder.folders if recorder.roster.is_dropped(s)]
    say_some("Dropped, so not graded", dropped)
    if not has_times and hand_ins.lateness_costs:
        say("Moodle's download has no times. Grades wait for `export --template` or --sheet.")
