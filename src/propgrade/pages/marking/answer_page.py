"""The page of one answer, and everything that a marker can do there.

Each action answers with the page to show next, so that a mark and the next answer are one request.
"""

from flask import Blueprint, abort, g, render_template, request
from msgspec.structs import replace

from propgrade.pages import number
from propgrade.pages.cells import Formatter
from propgrade.pages.marking import rubrics, saving
from propgrade.pages.marking.answers import marks_of, shown_cells
from propgrade.pages.marking.forms import Draft, Refused, in_box, posted_item
from propgrade.pages.marking.opening import address, desk, name_of, open_book, open_part
from propgrade.pages.marking.piles import Pile, Piles
from propgrade.record.gradebook.facts import EarlierMarks, Facts

ITEM_KEYS = "123456789qwrtyiop"

pages = Blueprint("answer", __name__)


@pages.route("/mark/<assignment>/<notebook>/<cell>", methods=["GET", "POST"])
def page(assignment: str, notebook: str, cell: str) -> tuple[str, int]:
    visit = Visit(assignment, notebook, cell)
    if request.method != "POST":
        return visit.look(), 200
    actions = {
        "save": visit.save,
        "undo": visit.undo,
        "item": visit.put_item,
        "remove": visit.remove_item,
        "seen": visit.note_authors_rubric,
        "flag": visit.flag,
    }
    action = actions.get(request.form.get("action", "")) or abort(400, "There is no such action.")
    try:
        return action(), 200
    except Refused as refusal:
        return visit.again(refusal=str(refusal)), 409


class Visit:
    """One request. It is about the pile that holds the submission `s`, or `s` alone."""

    def __init__(self, assignment: str, notebook: str, cell: str) -> None:
        self.desk, self.book = desk(), open_book(assignment)
        self.part = open_part(self.book, notebook, cell, is_fresh=request.method != "POST")
        self.submission, self.alone = request.args.get("s", ""), "alone" in request.args
        self.steps = self.desk.steps[g.marker, self.part.place]

    def piles(self) -> Piles:
        return Piles(self.book, self.desk.indexes[self.book.name], self.part)

    def locked_piles(self, like: str = "") -> Piles:
        """Those of one answer. They stay so until the transaction ends, whatever `grade` does."""
        self.book.lock()
        self.part = open_part(self.book, *self.part.place[1:])
        return Piles(
            self.book, self.desk.indexes[self.book.name], self.part, like or self.submission
        )

    def pile_in(self, piles: Piles) -> Pile:
        if pile := piles.holding(self.submission, self.alone):
            return pile
        raise Refused("That work no longer counts: it was replaced, or its student has left.")

    def auto(self, pile: Pile) -> float | None:
        return pile.first.auto if self.part.is_automatic else None

    # Actions

    def look(self) -> str:
        piles = self.piles()
        if pile := piles.holding(self.submission, self.alone):
            return self.show(piles, pile)
        return self.show_next(piles, request.args.get("after", ""))

    def save(self) -> str:
        form, step = request.form, None
        with self.desk.db.transaction():
            pile = self.pile_in(piles := self.locked_piles())
            rubric = rubrics.rubric_of(self.book, self.part)
            given = Draft.posted(form).given(self.part, rubric, self.auto(pile))
            # If it has this mark, nothing changes: its marker may not have heard of the last save.
            if not (pile.is_done and (pile.answer.key, pile.given) == (form["answer"], given)):
                saving.check_unchanged(piles, pile, form["answer"], form["version"])
                if form["scale"] != repr((rubric.points, rubric.counts_down)):
                    raise Refused("Its points, or where its rubric starts, have changed. Check it.")
                if rubric.split(given.comment)[0]:
                    rubrics.keep(self.book, self.part, rubric)
                step = saving.save(piles, pile, given, g.marker)
        if step:
            self.steps.append(step)
            self.desk.redraw(self.book.name, [entry.student for entry in pile.entries])
        mark = pile.first.auto if given.manual is None else given.manual
        who = (
            name_of(*pile.first[:2]) if len(pile.entries) == 1 else f"{len(pile.entries)} students"
        )
        told = f"Saved {number(mark)} / {number(self.part.points)} for {who}."
        return self.show_next(self.piles(), pile.answer.key, told)

    def undo(self) -> str:
        if not self.steps:
            raise Refused("There is nothing of yours to undo here.")
        step = self.steps.pop()
        with self.desk.db.transaction():
            students = saving.undo(self.locked_piles(step.submissions[0]), step, g.marker)
        self.desk.redraw(self.book.name, students)
        self.submission, self.alone = step.submissions[0], len(students) == 1
        return self.show(piles := self.piles(), self.pile_in(piles), told="Undone.")

    def put_item(self, removes: bool = False) -> str:
        new = None if removes else posted_item(request.form, self.part)
        old_id = request.form.get("editing", "")
        with self.desk.db.transaction():
            pile = self.locked_piles().holding(self.submission, self.alone)
            students = rubrics.change_item(self.book, self.part, old_id, new)
        if old_id:
            self.desk.forget_steps(self.part)
            self.desk.redraw(self.book.name, students)
        draft = Draft.posted(request.form)
        is_chosen = not old_id or old_id in draft.items
        draft.items = [item for item in draft.items if item != old_id]
        draft.items += [new.id] if new and is_chosen else []
        told = f"Changed. Students who had it: {len(students)}." if old_id else "Added, and chosen."
        if pile and pile.first.student in students and pile.version == request.form["version"]:
            pile = self.pile_in(piles := self.piles())  # the marker has moved its mark themselves
            draft.mark = draft.mark and in_box(pile.given.manual)
            return self.show(piles, pile, draft, told)
        return self.again(draft, told)

    def remove_item(self) -> str:
        return self.put_item(removes=True)

    def note_authors_rubric(self) -> str:
        with self.desk.db.transaction():
            self.book.lock()
            rubric = rubrics.rubric_of(self.book, self.part)
            rubrics.keep(self.book, self.part, replace(rubric, authored=self.part.authored))
        return self.again()

    def flag(self) -> str:
        """Only the student who is shown."""
        with self.desk.db.transaction():
            student = self.pile_in(self.locked_piles()).first.student
            self.book.set_flag(student, True)
        self.desk.redraw(self.book.name, [student])
        return self.again(told="Flagged: the grade is held for the instructor.")

    # Pages

    def again(self, draft: Draft | None = None, told: str = "", refusal: str = "") -> str:
        """The same answer, with what the marker had typed."""
        piles, form = self.piles(), request.form
        if not (pile := piles.holding(self.submission, self.alone)):
            return self.show_next(piles, "", told, refusal)
        if pile.answer.key != form.get("answer"):
            refusal = refusal or saving.REGRADED
            return self.show(piles, pile, refusal=refusal)
        # Until a save has told them of someone else's mark, theirs stays the version that they saw.
        is_told = refusal.endswith(saving.SAVE_AGAIN)
        version = pile.version if is_told else form.get("version", "")
        return self.show(piles, pile, draft or Draft.posted(form), told, refusal, version)

    def show_next(self, piles: Piles, after: str, told: str = "", refusal: str = "") -> str:
        self.alone, taken = False, self.desk.taken(g.marker, self.part)
        if pile := piles.next_open(after, taken):
            return self.show(piles, pile, told=told, refusal=refusal)
        self.desk.leave(g.marker, self.part)
        parts = self.desk.indexes[self.book.name].parts
        later = parts[parts.index(self.part) + 1 :]
        return render_template(
            "finished.html",
            here=address("answer.page", self.part),
            part=self.part,
            progress=piles.progress(),
            others={taken[p.answer.key]: p.first.id for p in piles.all if p.is_open},
            following=next((p for p in later if p.is_automatic == self.part.is_automatic), None),
            told=told,
            refusal=refusal,
        )

    def show(
        self,
        piles: Piles,
        pile: Pile,
        draft: Draft | None = None,
        told: str = "",
        refusal: str = "",
        version: str = "",
    ) -> str:
        part, book, student = self.part, self.book, pile.first.student
        taken, rubric = self.desk.taken(g.marker, part), rubrics.rubric_of(book, part)
        self.desk.claim(g.marker, part, pile.answer.key)
        report = book.report_of(student)
        twin = None if pile.is_done or any(pile.given) else piles.marked_twin(pile)
        earlier = Facts(book.db, book.name, student=student).get(EarlierMarks, student).marks
        places = (part.notebook, part.cell), (part.notebook, part.comment_cell)
        return render_template(
            "answer.html",
            here=address("answer.page", part, s=pile.first.id, alone="1" if self.alone else None),
            part=part,
            pile=pile,
            version=version or pile.version,
            progress=piles.progress(),
            neighbours=piles.neighbours(pile, taken),
            cells=shown_cells(part, report),
            marks=marks_of(part, report),
            report=report,
            formatter=Formatter(report.notebooks.get(part.notebook, [])),
            rubric=rubric,
            scale=repr((rubric.points, rubric.counts_down)),
            start=rubric.total([], self.auto(pile)),
            keys=ITEM_KEYS,
            is_rubric_outdated=rubrics.is_outdated(rubric, part),
            draft=draft or Draft.of((twin or pile).given, rubric, self.auto(pile)),
            twin=twin,
            present=rubric.split(pile.given.comment),
            markers=piles.markers(pile),
            rival=taken.get(pile.answer.key),
            is_flagged=book.records(student)[student].flagged,
            earlier=[mark for mark in earlier if (mark.notebook, mark.cell) in places][-2:],
            told=told,
            refusal=refusal,
        )
