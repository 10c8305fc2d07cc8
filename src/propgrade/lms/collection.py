"""Takes one download into `submitted/`, student by student."""

from collections import Counter, defaultdict
from functools import partial

from propgrade.lms.attempts import files_of, latest
from propgrade.lms.closing import Closing
from propgrade.lms.intake import Arrival, Intake, Taken
from propgrade.lms.naming import Naming
from propgrade.lms.remote import Remote
from propgrade.lms.system import Claims, Download
from propgrade.model.errors import Problem
from propgrade.model.holds import Hold, Reason
from propgrade.record.gradebook.facts import Attempt, Group, InLms, Systems
from propgrade.record.gradebook.people import Origin, put_origin
from propgrade.record.records import Records

SAMPLE = 9  # students whose work shows whether this is the right download


def team_members(records: Records) -> list[str]:
    """Those whose work a download files under their team's name."""
    groups = records.facts.all(Group).items()
    return [
        m for name, group in groups if records.roster.person(name).is_team for m in group.members
    ]


class Collection:
    """Its people go by the LMS's keys, and `ids` gives ours."""

    def __init__(self, records: Records, download: Download, force: bool) -> None:
        self.records, self.download = records, download
        self.intake = Intake(records, download.system, force)
        self.claims: dict[str, Claims] = defaultdict(list)
        for claim, entry in download.claims:
            self.claims[claim.key].append((claim, entry))
        is_answers = self.intake.recogniser.defines_exercises
        self.attempts = {key: latest(claims, is_answers) for key, claims in self.claims.items()}
        self.origins = {key: self.origin_of(attempt) for key, attempt in self.attempts.items()}
        naming = Naming(records.roster, records.assignment, download.system, self.origins.values())
        naming.forget_keys_of(team_members(records))
        self.ids = {key: naming.id_of(origin) for key, origin in self.origins.items()}
        self.owners = {key: key for key in self.ids}
        for keys in download.groups:  # a group's work stays where it is, with its marks
            owner = max(keys, key=lambda key: records.hand_ins.has_folder(self.ids[key]))
            self.owners |= dict.fromkeys(keys, owner)

    def origin_of(self, attempt: Claims) -> Origin:
        claim = max((claim for claim, _ in attempt), key=lambda claim: claim.upload)
        return Origin(self.download.system.name, claim.key, claim.name, claim.prefix, claim.late)

    def begin(self, only: str | None) -> list[str]:
        """Notes what the download says of the class, and gives the keys to `take`."""
        keys, remote = self.wanted(only), self.download.remote
        if not self.intake.force:
            self.check_assignment(keys)
        self.note_system()
        if remote:
            self.note_remote(remote)
            self.note_groups(keys)
        return keys

    def wanted(self, only: str | None) -> list[str]:
        """The keys under which work is to be taken: everyone's, or one student's."""
        student = only and self.records.roster.resolve(only)
        keys = [key for key, name in self.ids.items() if student in (None, name, key)]
        if not keys:
            raise Problem(f"The download holds no work of {only!r}.")
        return list(dict.fromkeys(self.owners[key] for key in keys))

    def check_assignment(self, keys: list[str]) -> None:
        whose = self.intake.recogniser.other_assignment
        sample = [whose(files_of("", self.attempts[key], [])) for key in keys[:SAMPLE]]
        others = Counter(filter(None, sample))
        if 2 * others.total() > len(sample):
            raise Problem(
                f"This work is for {others.most_common(1)[0][0]}, not {self.records.assignment}, "
                "so nothing was collected. If that is wrong, add --force."
            )

    def note_system(self) -> None:
        facts, system = self.records.roster.facts, self.download.system
        with self.records.db.transaction():
            facts.put(Systems(facts.get(Systems).traits | {system.name: system.traits}))

    def note_remote(self, remote: Remote) -> None:
        with self.records.db.transaction():
            self.records.facts.put(InLms(remote.system.name, remote.points, remote.address))
        Closing(self.records.hand_ins).note_dates(remote, self.download.works, self.ids)

    def note_groups(self, wanted: list[str]) -> None:
        records, groups = self.records, self.download.groups
        members = {self.owners[keys[0]]: [self.ids[key] for key in keys] for keys in groups}
        with records.db.transaction():
            for key, student in self.ids.items():
                if self.owners[key] not in wanted:
                    continue
                if self.owners[key] != key:
                    put_origin(records.db, records.assignment, student, self.origins[key])
                records.facts.put(Group(members.get(key, [])), student)

    def take(self, key: str) -> Taken | None:
        try:
            return self.intake.take(self.ids[key], self.arrival(key))
        except Problem as problem:
            self.download.unplaced.append(f"the work of {self.ids[key]}: {problem}")
            return None

    def arrival(self, key: str) -> Arrival:
        attempt, claims = self.attempts[key], self.claims[key]
        first, _ = attempt[0]
        upload = max(claim.upload for claim, _ in attempt)
        packed = max((entry.packed for _, entry in attempt if entry.packed), default=None)
        arrival = Arrival(
            self.origins[key],
            Attempt(time=first.time, upload=upload, packed=packed),
            partial(files_of, self.ids[key], attempt, self.download.unplaced),
        )
        if first.unread_time:
            arrival.time_hold = Hold(Reason.TIME_UNCLEAR, first.unread_time)
        if len(attempt) < len(claims) and any(claim.unread_time for claim, _ in claims):
            arrival.order_hold = Hold(Reason.ATTEMPT_DATES_UNCLEAR)
        return arrival

    def unused(self) -> list[str]:
        """The files of earlier attempts."""
        return [
            str(entry)
            for key, claims in self.claims.items()
            for claim, entry in claims
            if (claim, entry) not in self.attempts[key]
        ]
