"""The commands of one random term. Each is run in a real course, and noted in the model."""

import os
import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
import sqlalchemy

from tests.engine.quick import work
from tests.engine.terms.checks import CheckedCourse
from tests.engine.terms.model import GRACE_DAYS, Action, HandIn, Model, Work

# The clocks of New York change in the night after each.
DUES = {"one": datetime(2020, 3, 7, 12), "two": datetime(2020, 10, 31, 12)}
HOURS_LATE = (-20, 23.5, 24.5, 47.5, 48.5)
KEYS = (1, 2, 3)  # the LMS's, for three students with one name
CODE = [(quarters, comment) for quarters in (1, 2, 4) for comment in ("", "", "# Mine.\n")]
ANSWERS = {"f": CODE, "why": ["", "First.", "Second."], "remark": ["", "Sorry."]}


class Killed(BaseException):
    pass


class Term(CheckedCourse):
    def __init__(self, course, seed):
        random = Random(seed)
        names = list(DUES)[: random.choice([1, 1, 1, 2])]
        model = Model({name: DUES[name] for name in names})
        super().__init__(course, model, random.choice(["folders", "Brightspace", "Canvas"]), random)
        self.dies_after = None  # so many writes, in the next command
        self.hours = dict.fromkeys(names, -20.0)  # each week's clock, from its deadline
        self.has_writing = self.random.random() < 0.45  # if not, no grade awaits marking
        self.downloads = []
        course.settings |= {"timezone": "America/New_York"}
        course.settings["late"]["grace_days"] = GRACE_DAYS
        course.assignments = {name: {"id": name, "due": str(DUES[name])} for name in names}

    def start(self):
        """Most hand in nearly the same, so that marks meet when people are merged or regrouped."""
        usual = self.any_work()
        for week in self.model.weeks:
            keys = KEYS if week.name == "one" else self.random.sample(KEYS, 2)
            works = {key: self.random.choice([usual, self.varied(usual)]) for key in keys}
            self.collect(week, {key: self.hand_in(week, works[key]) for key in keys})
        if self.random.random() < 0.3:
            self.set_groups(self.model.weeks[0])
        self.grade()

    def finish(self):
        """All is graded, and what is held is released. Then one more thing changes."""
        self.type_the_times()
        for week in self.model.weeks:
            if not all(self.is_graded(week, owner) for owner in self.owners(week)):
                self.grade(week)
        self.export()
        held = [(week, student) for week in self.model.weeks for student in self.held(week)]
        for week, student in held:
            if student in self.held(week):  # a partner's release may have done for both
                self.release(week, student)
        if held:
            self.export()
            self.outdate_release(*self.random.choice(held))
            self.export()
        self.export_questions(self.model.weeks[0])

    def outdate_release(self, week, student):
        if week.work(student) and self.random.random() < 0.5:
            self.hand_in_again(week, student, week.work(student)._replace(remark="Last."))
        else:
            self.edit_graders(week)
        if not self.is_graded(week, student):
            self.grade(week)

    # Choices

    def any_work(self):
        why = self.random.choice(ANSWERS["why"]) if self.has_writing else ""
        return Work(self.random.choice(CODE), why)

    def varied(self, handed_in):
        changed = self.random.choice(["f", "remark", "why" if self.has_writing else "f"])
        return handed_in._replace(**{changed: self.random.choice(ANSWERS[changed])})

    def anyone(self):
        return self.random.choice(sorted(self.model.ids))

    def anyone_enrolled(self):
        enrolled = sorted(self.model.ids.keys() - self.model.dropped)
        return enrolled and self.random.choice(enrolled)

    # Running

    def do(self, command, change, depends_on_grading=False):
        """Runs a command, and makes its change to the model.

        It may be killed first. `grade` may then run before it is repeated, unless that would change
        what the command means.
        """
        if self.dies_after is None:
            command()
            change()
            return
        before, is_killed = self.model.verdicts(), self.kill(command)
        change()
        if not is_killed:
            return
        self.compare_after_kill(before)
        if is_regraded := self.random.random() < 0.3 and not depends_on_grading:
            self.run("grade")
            self.compare_after_kill(before)
        command()
        if is_regraded:
            self.grade()

    def kill(self, command):
        """Just before some commit or rename. Says whether it died, or else was done too soon."""
        left, self.dies_after = iter(range(self.dies_after)), None

        def dying(write):
            def replacement(*arguments):
                if next(left, None) is None:
                    raise Killed
                return write(*arguments)

            return replacement

        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            for owner, name in (os, "rename"), (os, "replace"), (sqlalchemy.Connection, "commit"):
                patch.setattr(owner, name, dying(getattr(owner, name)))
            command()
            return False
        self.story.append("(it was killed)")
        self.counts["kills"] += 1
        return True

    # Work comes in

    def hand_in(self, week, handed_in):
        """Each is later than the last, by a minute or by about a day."""
        hours = self.hours[week.name] + 1 / 60
        if self.random.random() < 0.2:
            hours = next((later for later in HOURS_LATE if later > hours), hours)
        self.hours[week.name] = hours
        return HandIn(handed_in, week.due + timedelta(minutes=round(hours * 60)))

    def files(self, week, key, hand_in):
        ((quarters, comment), why, remark), time = hand_in
        notebook = work(quarters, why, week.name, comment, remark)
        if self.system == "folders":
            return {f"{key}/{week.name}.ipynb": notebook, f"{key}/timestamp.txt": str(time)}
        if self.system == "Brightspace":
            return {f"{key}-7 - Ming Li - {time:%d %B %Y %H%M}/{week.name}.ipynb": notebook}
        late = "_LATE" if time > week.due else ""
        return {f"li{late}_{key}_{time:%m%d%H%M}_{week.name}.ipynb": notebook}

    def collect(self, week, download):
        files = {}
        for key, hand_in in download.items():
            files |= self.files(week, f"li{key}" if self.system == "folders" else key, hand_in)
        self.story.append(f"propgrade collect {week.name}, from {self.system}: {download}")
        self.downloads.append((week, download))
        self.unsettled.add(week.name)

        def change():
            query = "SELECT replace(key, 'li', ''), student FROM propgrade_origin"
            students = dict(self.course.sql(query))
            for key, hand_in in download.items():
                student = students[str(key)]
                self.model.ids.setdefault(student, frozenset([student]))
                if student not in week.hand_ins or hand_in.time > week.hand_ins[student].time:
                    week.hand_ins[student] = hand_in
                    if self.system == "Canvas" and hand_in.time > week.due:
                        week.untimed.add(student)
            week.built = week.graders

        self.do(lambda: self.course.collect(files, assignment=week.name), change)

    def resubmit(self, week):
        """With one thing changed, or with work that was handed in before, perhaps by another."""
        released = [student for student in sorted(week.ids) if week.was_released(student)]
        student = self.random.choice([*released, self.anyone()])
        new = self.varied(week.work(student) or self.any_work())
        earlier = [h.work for w, download in self.downloads if w is week for h in download.values()]
        if earlier and self.random.random() < 0.35:
            new = self.random.choice(earlier)
        self.hand_in_again(week, student, new)
        if self.random.random() < 0.8:
            self.grade(week)

    def hand_in_again(self, week, student, new):
        key = int(self.keys(week)[student].removeprefix("li"))
        self.collect(week, {key: self.hand_in(week, new)})

    def collect_again(self, _):
        if self.downloads:
            self.dies_after = None  # the model cannot say what half of a download comes to
            self.collect(*self.random.choice(self.downloads))

    def type_the_times(self, _=None):
        for week in self.model.weeks:
            while week.untimed:
                student = week.untimed.pop()
                self.story.append(f"the time of {student} in {week.name} is typed in")
                file = Path("submitted", student, week.name, "timestamp.txt")
                file.write_text(str(week.hand_ins[student].time))

    # The course changes

    def edit_graders(self, week):
        graders, changed = week.graders, self.random.choice(["leniency", "leniency", "f", "why"])
        value = self.random.choice([-1, 0, 1, 2] if changed == "leniency" else [2, 3, 4, 7])
        week.graders = graders = graders._replace(edits=graders.edits + 1, **{changed: value})
        self.story.append(f"{week.name} now has {graders}")
        self.course.points[week.name] = {"f": graders.f, "why": graders.why}
        self.course.graders[week.name] = {"leniency": graders.leniency, "edits": graders.edits}
        self.course.save()
        self.random.choice([self.grade] * 4 + [self.build, self.audit, self.delete_cache])(week)

    def regroup(self, week):
        self.set_groups(week)
        if self.random.random() < 0.6:
            self.grade(week)

    def set_groups(self, week):
        students = sorted(self.model.ids)
        group = self.random.sample(students, min(len(students), self.random.choice([0, 2, 2, 3])))
        week.groups = [group] if len(group) > 1 else []
        self.story.append(f"{week.name} now has the groups {week.groups}")
        self.course.assignments[week.name]["groups"] = week.groups
        self.course.save()
        self.unsettled.add(week.name)

    def extend(self, week):
        week.extensions[self.anyone()] = week.due + timedelta(days=self.random.choice([0, 1, 3]))
        self.write_extensions(week)

    def write_extensions(self, week):
        extensions = {student: str(time) for student, time in week.extensions.items()}
        self.story.append(f"{week.name} now has the extensions {extensions}")
        self.course.assignments[week.name]["extensions"] = extensions
        self.course.save()

    def delete_cache(self, _):
        self.story.append(".propgrade/ is deleted")
        shutil.rmtree(".propgrade", ignore_errors=True)

    # Commands

    def grade(self, only=None, student=None):
        def change():
            for week in [only] if only else self.model.weeks:
                week.built = week.graders if week.hand_ins else week.built
                for owner in self.owners(week):
                    if not student or owner == week.owner(student):
                        week.graded[owner] = week.work(owner), week.graders

        arguments = [*([only.name] if only else []), *(["--student", student] if student else [])]
        self.do(lambda: self.run("grade", *arguments), change)
        if not student:
            self.compare_tables(*([only] if only else self.model.weeks))

    def grade_one(self, week):
        if week.hand_ins:
            self.grade(week, self.random.choice(sorted(week.hand_ins)))

    def build(self, week):
        self.do(lambda: self.run("build", week.name), lambda: setattr(week, "built", week.graders))

    def audit(self, week):
        self.do(lambda: self.run("audit", week.name), lambda: None)

    def held(self, week):
        verdicts = {student: self.model.verdict(week, student) for student in sorted(week.ids)}
        return [student for student, each in verdicts.items() if each.holds or each.own_holds]

    def release(self, week, student=None):
        student = student or self.random.choice([*self.held(week) * 4, self.anyone()])
        if student in self.model.dropped:
            return
        self.type_the_times()
        if week.work(student) and week.owner(student) not in week.graded:
            self.grade(week)
        verdict = self.model.verdict(week, student)

        def change():
            if verdict.has_total or self.is_graded(week, student):
                week.release(student, verdict)

        if verdict.has_total or week.work(student):
            self.do(
                lambda: self.run("release", week.name, student), change, depends_on_grading=True
            )

    def total(self, week):
        if student := self.anyone_enrolled():
            share = Fraction(self.random.choice([0, 2, 5]), 4)
            score = float(share * (week.built.f + week.built.why))
            total = Action("total", self.model.ids[student], work=week.work(student), share=share)
            arguments = "total", week.name, student, score, "--reason", "Agreed."
            self.do(lambda: self.run(*arguments), lambda: week.note(total), depends_on_grading=True)

    def clear_total(self, week):
        student = self.random.choice([*filter(week.totals, sorted(week.ids)), self.anyone()])
        clear = Action("clear", self.model.ids[student])
        arguments = "total", week.name, student, "--clear"
        self.do(lambda: self.run(*arguments), lambda: week.note(clear))

    def drop_or_restore(self, _):
        dropped = self.model.dropped
        student = self.random.choice([*sorted(dropped) * 2, self.anyone()])
        name, change = ("restore", dropped.remove) if student in dropped else ("drop", dropped.add)
        self.do(lambda: self.run(name, student), lambda: change(student))

    def merge(self, _):
        """Into another student, or into a new id. `course.yml` may go on using the old one."""
        old = self.anyone()
        others = sorted(self.model.ids.keys() - {old})
        new = self.random.choice([*others, *others, f"renamed{len(self.story)}"])
        for week in self.model.weeks:
            self.make_room(week, old, new)
        self.downloads.clear()

        def command():
            if old in self.run("roster"):
                self.run("merge", old, new)

        self.do(command, lambda: self.model.merge(old, new))

    def make_room(self, week, old, new):
        """One person has one folder, one group and one extension."""
        if {old, new} <= week.hand_ins.keys():
            removed = self.random.choice([old, new])
            self.story.append(f"submitted/{removed}/{week.name} is removed")
            shutil.rmtree(Path("submitted", removed, week.name))
            del week.hand_ins[removed]
            week.untimed.discard(removed)
        if new in week.group(old):
            self.story.append(f"{old} leaves the group")
            rest = [member for member in week.group(old) if member != old]
            week.groups = [rest] if len(rest) > 1 else []
            self.course.assignments[week.name]["groups"] = week.groups
        if {old, new} <= week.extensions.keys():
            del week.extensions[old]
            self.write_extensions(week)
