"""Compares all that a course gives out, and nbgrader's tables, with the model."""

import csv
import io
from collections import Counter
from pathlib import Path

import pytest

from tests.engine.canvas_stand_in import serving
from tests.engine.terms.model import Action

CELLS = {"f": "f-tests", "why": "why"}


class CheckedCourse:
    """A `week` is one of the model's. `system` is where the work comes from."""

    def __init__(self, course, model, system, random):
        self.course, self.model, self.system, self.random = course, model, system, random
        self.story, self.counts = [], Counter()
        self.unsettled = set()  # weeks that have changed since a command wrote their tables

    def run(self, *arguments):
        self.story.append(" ".join(map(str, ["propgrade", *arguments])))
        return self.course.run(*arguments)

    def owners(self, week):
        enrolled = self.model.ids.keys() - self.model.dropped
        return sorted(filter(None, {week.owner(student) for student in enrolled}))

    def keys(self, week=None):
        """The LMS's key of each student: their one in this week, if they have several."""
        query = "SELECT student, key FROM propgrade_origin ORDER BY assignment = ?"
        return dict(self.course.sql(query, week and week.name))

    def is_graded(self, week, student):
        return week.graded.get(week.owner(student)) == (week.work(student), week.graders)

    def expected(self, week, student):
        """The model's verdict, once it is known whether the work has been graded."""
        verdict, owner = self.model.verdict(week, student), week.owner(student)
        if not (verdict.has_total or self.is_graded(week, student)):
            verdict.may_wait = True
            verdict.share = None if owner in week.graded else verdict.share
        return verdict

    def compare(self, week, student, share, told=""):
        """`share` is None where no grade went out."""
        verdict = self.expected(week, student)
        about = f"{week.name}, {student}: {share} went out. {told}\nThe model has {verdict}"
        if share is None:
            assert verdict.must_wait or verdict.may_wait, about
            self.counts["waited"] += 1
            self.counts.update(map(kind_of, verdict.holds | verdict.own_holds))
        else:
            assert agrees(share, verdict), about
            self.counts["grades"] += 1

    def exported(self, *options):
        self.run("export", *options, "-o", "grades.csv")
        return list(csv.DictReader(io.StringIO(Path("grades.csv").read_text())))

    def shares(self):
        """By week and student: the share of the points that is exported, and the note."""
        return {
            (row["assignment"], row["student_id"]): (
                float(row["score"]) / float(row["max_score"]) if is_final(row) else None,
                f"{row['status']}: {row['note']}",
            )
            for row in self.exported()
        }

    def export(self, _=None):
        shares = self.shares()
        assert {student for _, student in shares} <= self.model.ids.keys()
        for week in self.model.weeks:
            for student in self.model.ids:
                self.compare(week, student, *shares.get((week.name, student), [None]))

    def compare_after_kill(self, before):
        after = self.model.verdicts()
        for place, (share, _) in self.shares().items():
            allowed = [verdicts[place] for verdicts in (before, after) if place in verdicts]
            if share is not None:
                assert any(agrees(share, verdict) for verdict in allowed), (place, share, allowed)
                self.counts["grades"] += 1

    def export_questions(self, week):
        """Items and comments are with their mark."""
        for row in filter(is_final, self.exported(week.name, "--per-question")):
            verdict = self.model.verdict(week, row["student_id"])
            if not verdict.has_total:
                mark = verdict.marks[row["question"]]
                items = {line.rpartition(" (")[0] for line in row["rubric"].splitlines()}
                assert (items, row["comment"]) == (mark.items, mark.comment), row
                self.counts["comments"] += bool(mark.items or mark.comment)

    def fill_sheet(self, week):
        """The sheet, and each student's page, show the same grade."""
        keys = self.keys(week)
        if not any(week.work(student) for student in self.model.ids.keys() - self.model.dropped):
            return
        if self.system == "Brightspace":
            sheet = f"OrgDefinedId,Last Name,First Name,{week.name} Points Grade <MaxPoints:60>\n"
            sheet += "".join(f"#{key},Li,Ming,\n" for key in keys.values())
        else:
            sheet = f"Student,ID,SIS Login ID,{week.name} (1)\nPoints Possible,,,60\n"
            sheet += "".join(f"Li,{key.strip('li')},{name},\n" for name, key in keys.items())
        self.story.append(f"propgrade export {week.name} --template, with\n{sheet}")
        rows = self.course.fill(sheet, assignment=week.name).splitlines()[-len(keys) :]
        for student, row in zip(keys, rows):
            text = row.split(",")[-1]
            self.compare(week, student, float(text) / 60 if text else None, self.course.told)
            assert not text or self.course.total_on_page(student, week.name) == f"{text} / 60"

    def post(self, week):
        """To a Canvas that has no grades yet, and no dates."""
        with serving() as canvas:
            canvas.assignment["due_at"] = None
            users = {student: int(key.strip("li")) for student, key in self.keys(week).items()}
            for student, user in users.items():
                canvas.enrol(user)
                canvas.submissions[user]["user"]["login_id"] = student
            told = self.run("post", week.name, canvas.address, "--yes")
        for student, user in users.items():
            score = canvas.scores()[user]
            self.compare(week, student, score and score / 60, told)
            assert score is None or f">{score:g} / 60" in canvas.pages(user)[-1]

    def feedback(self, week):
        self.run("feedback", week.name)
        self.compare_tables(week)
        for student in sorted(self.model.ids):
            verdict = self.expected(week, student)
            if not (verdict.must_wait or verdict.may_wait):
                page = self.course.page(student, week.name)
                for mark in verdict.marks.values():
                    assert all(words in page for words in [*mark.items, mark.comment]), student

    def history(self, week):
        student = self.random.choice(sorted(self.model.ids))
        told = self.run("history", self.random.choice(sorted(self.model.ids[student])), week.name)
        grade, _, status = told.splitlines()[0].partition(": ")[2].rpartition(", ")
        score, _, points = grade.partition(" / ")
        verdict = self.expected(week, student)
        if status == "graded.":
            assert abs(float(score) - verdict.share * float(points)) < 0.006, told
        else:
            assert verdict.must_wait or verdict.may_wait, told

    def in_tables(self, week, owner, question):
        """nbgrader's rows for one answer: its grade, its comment and its notebook."""
        query = """SELECT g.id, g.manual_score, g.extra_credit, g.auto_score,
                k.id, k.manual_comment, n.id, n.flagged, s.id
            FROM assignment a JOIN submitted_assignment s ON s.assignment_id = a.id
            JOIN submitted_notebook n ON n.assignment_id = s.id
            JOIN grade g ON g.notebook_id = n.id JOIN base_cell gc ON gc.id = g.cell_id
            JOIN comment k ON k.notebook_id = n.id JOIN base_cell kc ON kc.id = k.cell_id
            WHERE a.name = ? AND s.student_id = ? AND gc.name = ? AND kc.name = ?"""
        (row,) = self.course.sql(query, week.name, owner, CELLS[question], question)
        names = "grade manual extra automatic box comment notebook is_flagged submission"
        return dict(zip(names.split(), row))

    def compare_tables(self, *weeks):
        for week in weeks:
            self.unsettled.discard(week.name)
            for owner in self.owners(week):
                for question in CELLS if self.is_graded(week, owner) else ():
                    self.compare_rows(week, owner, question)

    def compare_rows(self, week, owner, question):
        rows, handed_in = self.in_tables(week, owner, question), week.work(owner)
        points, mark = getattr(week.graders, question), week.shown(owner, question, handed_in)
        shares = mark.manual, week.graders.automatic(question, handed_in)
        scores = [share and pytest.approx(float(share * points), abs=1e-4) for share in shares]
        assert [rows["manual"], rows["automatic"]] == scores, (owner, question, rows, mark)
        assert (rows["extra"] or 0) == mark.extra, (owner, question, rows, mark)
        lines = {line.removeprefix("☑ ") for line in (rows["comment"] or "").splitlines()}
        assert lines - {""} == {*mark.items, mark.comment} - {""}, (owner, question, rows, mark)
        self.counts["rows"] += 1


def kind_of(hold):
    return "flagged" if isinstance(hold, Action) else hold[0]


def is_final(row):
    return row["status"] == "graded"


def agrees(share, verdict):
    return not verdict.must_wait and abs(share - verdict.share) < 1e-4
