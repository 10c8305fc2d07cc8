"""The markers of a random term: at the marking page, and in the formgrader."""

from fractions import Fraction

from tests.engine.markers import Marker, serve
from tests.engine.terms.checks import CELLS
from tests.engine.terms.model import Action, Given, clamp

NAMES = ("the instructor", "Tam")
SHARES = [Fraction(eighths, 8) for eighths in (0, 3, 4, 6, 8)]
ITEM_SHARES = [Fraction(eighths, 8) for eighths in (-2, -1, 1, 2, 4)]


class Markers:
    def __init__(self, term):
        self.term, self.random, self.story = term, term.random, term.story
        self.app, self.pages, self.token = None, {}, None
        self.undoable = {}  # by week and step: the log's name for it, or for its last undo
        self.questions = ["why", "why", "why", "f"] if term.has_writing else ["f"]

    def restart(self, _=None):
        self.story.append("the marking page is started")
        self.app = serve()
        self.pages = {NAMES[0]: Marker(self.app)}

    def page_of(self, name):
        if not self.app:
            self.restart()
        if name not in self.pages:
            self.token = (
                self.token
                or (self.pages[NAMES[0]].post("/team", name=name).find("#([^<]*)</code>")[0])
            )
            self.pages[name] = Marker(self.app, self.token)
        return self.pages[name]

    def readable(self, week):
        """Those whose last graded work a marker can open. They may have handed in more since."""
        owners = [owner for owner in self.term.owners(week) if owner in week.graded]
        return [owner for owner in owners if week.graded[owner][1] == week.built]

    def visit(self, week, owner):
        return Visit(self, week, owner, *map(self.random.choice, (self.questions, NAMES)))

    def step(self, act):
        """A step of the term that is done at one answer, if there is one to read."""

        def at_any_answer(week):
            if owners := self.readable(week):
                act(self.visit(week, self.random.choice(owners)))

        return at_any_answer

    def start(self, week):
        for owner in self.readable(week):
            if self.random.random() < 0.7:
                acts = [Visit.mark, Visit.mark, Visit.change_rubric, Visit.edit_tables]
                self.random.choice(acts)(self.visit(week, owner))

    # At a student's screen

    def press(self, week, student, action, **form):
        self.story.append(f"at the screen of {student} in {week.name}: {action} {form}")
        page = self.page_of(NAMES[0]).open(address := f"/students/{week.name}/{student}")
        causes = page.find('name="causes" value="([^"]*)"')
        page.post(address, action=action, causes=causes, **form)

    def remember(self, week, step=None):
        query = "SELECT entry ->> 'action' FROM propgrade_log ORDER BY number DESC LIMIT 1"
        step = week.actions[-1].step if step is None else step
        ((self.undoable[week.name, step],),) = self.term.course.sql(query)

    def settle(self, week):
        """Releases a held grade, or else sets or clears a total."""
        term = self.term
        term.type_the_times()
        held = [s for s in term.held(week) if week.totals(s) or term.is_graded(week, s)]
        if not (student := self.random.choice([*held, term.anyone_enrolled()])):
            return
        if student in held:
            self.press(week, student, "release")
            week.release(student, term.model.verdict(week, student))
        elif week.totals(student):
            self.press(week, student, "clear")
            week.note(Action("clear", week.ids[student]))
        else:
            self.press(week, student, "total", score=week.built.f + week.built.why, reason="Fair.")
            week.note(Action("total", week.ids[student], work=week.work(student), share=1))
        self.remember(week)

    def undo_any(self, week):
        """Anybody's decision, or the undoing of one."""
        known = [action for action in week.actions if (week.name, action.step) in self.undoable]
        if not known:
            return
        action = self.random.choice(known)
        student = min(student for student, ids in week.ids.items() if ids & action.people)
        self.press(week, student, "undo", undoes=self.undoable[week.name, action.step])
        week.undone ^= {action.step}
        self.remember(week, action.step)


class Visit:
    def __init__(self, markers, week, owner, question, marker):
        self.markers, self.term, self.random = markers, markers.term, markers.random
        self.week, self.owner, self.question, self.marker = week, owner, question, marker
        self.points = getattr(week.built, question)
        self.work = week.graded[owner][0]
        self.automatic = week.built.automatic(question, self.work)
        self.rows = self.term.in_tables(week, owner, question)

    def tell(self, words):
        at = f"{self.week.name}, {self.question} of {self.owner}"
        self.term.story.append(f"{self.marker}, at {at}: {words}")

    def note(self, kind, owners=None, **details):
        actions = []
        for owner in owners or [self.owner]:
            people, (work, _) = self.week.people(owner), self.week.graded[owner]
            seen = {"work": work, "automatic": self.automatic}
            actions.append(Action(kind, people, self.question, self.marker, **seen, **details))
        self.week.note(*actions)

    def fresh_words(self, start):
        return f"{start} {len(self.term.story)}."

    # At the marking page

    def open(self, is_alone=True):
        name, alone = self.week.name, "&alone=1" if is_alone else ""
        address = f"/mark/{name}/{name}/{CELLS[self.question]}?s={self.rows['submission']}{alone}"
        self.page = self.markers.page_of(self.marker).open(address)
        return self.page

    def number_of(self, item):
        return self.page.find(r'data-comment="([^"]*)"').index(item.words) + 1

    def twins(self):
        """Those who are marked together, where that is plain: before any of them has a mark."""
        week, question = self.week, self.question
        is_plain = self.markers.readable(week) == self.term.owners(week) and self.automatic != 0
        if week.all_of("mark", question=question) or not is_plain:
            return [self.owner]

        def likeness(owner):
            work = week.graded[owner][0]
            return work.why if question == "why" else week.built.automatic(question, work)

        return [each for each in self.term.owners(week) if likeness(each) == likeness(self.owner)]

    def mark(self):
        twins = self.twins() if self.random.random() < 0.5 else [self.owner]
        start = Fraction(self.open(len(twins) == 1).find(r'data-start="([^"]*)"')[0]) / self.points
        rubric = self.week.rubric(self.question).values()
        items = [item for item in rubric if self.random.random() < 0.6]
        is_typed = self.random.random() < (0.3 if items else 0.8)
        given = Given(
            self.random.choice(SHARES) if is_typed or not (items or self.question == "f") else None,
            tuple((item.key, item.share) for item in items),
            start,
            self.random.choice([0, 0, 0, 0, 1]),
            self.random.choice(["", "", self.fresh_words("Comment")]),
        )
        action = Action("mark", question=self.question, given=given)
        shown = self.week.marks_on(self.owner, self.question, self.work)
        if shown and self.week.mark_of(action) == self.week.mark_of(shown[-1]):
            given = given._replace(comment=self.fresh_words("Comment"))  # or it might be no action
        self.tell(f"saves {given} for {twins}")
        typed = "" if given.typed is None else float(given.typed * self.points)
        numbers = map(self.number_of, items)
        self.page.save(*numbers, mark=typed, extra=given.extra or "", comment=given.comment)
        self.note("mark", twins, given=given)
        self.markers.remember(self.week)
        if self.term.is_graded(self.week, self.owner):
            self.term.compare_rows(self.week, self.owner, self.question)

    def flag(self):
        self.tell("flags it")
        self.open().act("flag")
        self.note("flag")
        self.markers.remember(self.week)

    def undo(self):
        own = [action for action in self.week.actions if action.by in NAMES]
        if own:
            earlier = self.random.choice(own)
            self.marker, self.question = earlier.by, earlier.question
        self.tell("undoes")
        action = self.week.undo(self.marker, self.question)
        self.open().act("undo", status=200 if action else 409)
        if action and (self.week.name, action.step) in self.markers.undoable:
            self.markers.remember(self.week, action.step)

    def change_rubric(self):
        rubric = list(self.week.rubric(self.question).values())
        kind = self.random.choice(["add", "edit", "edit", "remove"]) if rubric else "add"
        item = None if kind == "add" else self.random.choice(rubric)
        share, words = self.random.choice(ITEM_SHARES), self.fresh_words("Item")
        self.tell(f"{kind} {item.words if item else ''}: {words} {share}")
        number = self.open() and item and self.number_of(item)
        if kind == "remove":
            self.page.act("remove", editing=self.page.items[number - 1])
        else:
            self.page.edit(number, float(share * self.points), words)
        self.note(kind, key=item.key if item else len(self.term.story), share=share, words=words)
        if kind == "add" and self.random.random() < 0.7:
            self.mark()

    # In the formgrader

    def edit_tables(self):
        """propgrade reads only how the tables end up, so it gets to read each edit of a row."""
        self.marker = "the formgrader"
        if self.week.name in self.term.unsettled:
            self.term.feedback(self.week)
            self.rows = self.term.in_tables(self.week, self.owner, self.question)
        self.term.unsettled.add(self.week.name)
        edits = [self.type_score, self.type_score, self.type_extra, self.type_comment, self.toggle]
        self.random.choice(edits)()

    def update(self, table, key, column, value):
        self.tell(f"sets {column} to {value}")
        self.term.course.sql(f"UPDATE {table} SET {column} = ? WHERE id = ?", value, self.rows[key])

    def amend(self, **changes):
        """The mark that is shown, with one box changed."""
        week, shown = self.week, self.week.marks_on(self.owner, self.question, self.work)
        given = shown[-1].given if shown else Given()
        if "typed" in changes:  # it is typed beside the items as they are now
            rubric = week.rubric(self.question)
            changes.setdefault(
                "items", [(k, rubric[k].share) for k, _ in given.items if k in rubric]
            )
            total = clamp(given.start + sum(share for _, share in changes["items"]))
            if changes["items"] and (changes["typed"], given.start) == (total, self.automatic):
                changes["typed"] = None  # a score that the items add up to follows them
        self.note("mark", given=given._replace(**changes))

    def type_score(self):
        mark = self.week.shown(self.owner, self.question, self.work)
        shares = SHARES if mark.items else [*SHARES, None]
        share = self.random.choice([share for share in shares if share != mark.manual])
        self.update(
            "grade", "grade", "manual_score", None if share is None else float(share * self.points)
        )
        self.amend(typed=share)

    def type_extra(self):
        extra = 0 if self.rows["extra"] else 0.5
        self.update("grade", "grade", "extra_credit", extra)
        self.amend(extra=extra)

    def type_comment(self):
        words, lines = self.fresh_words("Comment"), (self.rows["comment"] or "").splitlines()
        items = [line for line in lines if line.startswith("☑")]
        self.update("comment", "box", "manual_comment", "\n".join([*items, words]))
        self.amend(comment=words)

    def toggle(self):
        self.update("submitted_notebook", "notebook", "flagged", not self.rows["is_flagged"])
        if self.rows["is_flagged"]:
            self.note("release", holds=frozenset(self.week.flags(self.owner)))
        else:
            self.note("flag")
