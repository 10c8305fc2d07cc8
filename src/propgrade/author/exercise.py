"""What an author declares: exercises, with their properties, mistakes and variations."""

import contextlib
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from hypothesis import HealthCheck, settings
from hypothesis.strategies import SearchStrategy

from propgrade.author.forms import derived_form
from propgrade.author.leaks import holds_code
from propgrade.author.mistake_table import Unreadable, rows_of
from propgrade.author.places import Place, declared_at, declaring_lines
from propgrade.author.rewriting import pieces_of
from propgrade.author.sources import Piece
from propgrade.author.task import Task
from propgrade.kit.examples import matches_examples
from propgrade.kit.forms import Form
from propgrade.kit.imports import module_names
from propgrade.kit.objects import ObjectStore
from propgrade.kit.selfcheck import sentence_of
from propgrade.kit.stubs import statements_given
from propgrade.kit.subjects import Call, Invoke, Subject
from propgrade.kit.trial import Case, as_raised, call_here
from propgrade.model.bundle.contents import ReleaseCell
from propgrade.model.cell_ids import id_of_tests
from propgrade.model.errors import Problem
from propgrade.model.report import NearMiss

Function = TypeVar("Function", bound=Callable[..., Any])
# Hypothesis with nothing that depends on the machine's speed or on an earlier run.
PLAIN_RUN = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))


@dataclass
class Law:
    function: Callable[..., None]
    points: float
    given: SearchStrategy[Case] | None
    cases: int
    examples: Sequence[Case]
    weak: bool
    public: bool
    place: Place
    callers: list[Place]  # where the helper that declares it, if any, was called
    arguments: list[str] | None = None  # of a built-in law, whose cases hold nothing else
    tolerance: float | None = None  # of one that asks for the reference's whole result

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def sentence(self) -> str:
        return sentence_of(self.function)

    def says(self, sentence: str) -> "Law":
        """Replaces the sentence that the student reads."""
        self.function.__doc__ = sentence
        return self


@dataclass
class KnownAnswer:
    """A mistake or a right variation: edits to the reference, or the function that it decorates."""

    name: str
    edits: Mapping[str, str]
    hint: str = ""
    minor: bool = False
    worth: float | None = None
    function: Callable[..., Any] | None = None
    place: Place = field(default_factory=declared_at)

    def __call__(self, function: Function) -> Function:
        self.function = function
        return function


class Exercise(Task):
    """A function or a class of the reference that students write.

    returns: the result's form, such as "w: float[len(w0)], steps: int" (see `Form`); for a class,
        a dict of those of its members. What is left out is derived from the reference's results.
    given: a strategy of the function's arguments, for the usual laws, which are worth `points`.
    provided: the methods of a class that the stub holds in full.
    file: a .py file beside the notebook, such as "knn.py", that holds the stub.
    bonus: its points are outside the assignment's total.
    builds_on: earlier exercises that an answer may call; a wrong one is replaced by a stand-in.
    forbid: words for the stub, each with patterns: {"an eigensolver": ["numpy.linalg.eig*"]}.
    essence: `essence(result, *args, **kwargs)` drops a result's free choices, such as signs, so
        that two spellings of one mistake compare equal.
    picture: `picture(result, *args, **kwargs)` draws a failing call, or returns None. Given as
        a dotted name, it is imported only when it is needed, which spares a regrade matplotlib.
    """

    # This is also the base of every kind in `kinds/`. The engine treats a kind by these traits.
    has_code: ClassVar[bool] = True  # the code is judged, so it may be repaired and mutated
    is_single_call: ClassVar[bool] = False  # one call gives the whole result
    keeps_state: ClassVar[bool] = False  # a call may depend on those before it
    runs_in_its_cell: ClassVar[bool] = False  # the work is done there, and not when a law calls it
    credits_mistakes: ClassVar[bool] = True  # a known mistake is a sign of real work
    first_value_counts: ClassVar[bool] = False  # a later answer in the notebook cannot replace it

    mention = "exercise"
    task_is_in = "the docstring"  # as feedback says
    gets_practice = True
    other_place: tuple[str, str] | None = None  # a table and a column that may hold the answer
    value: Any = None  # what the build works out once, and the bundle keeps
    provided: Sequence[str] = ()
    file = ""
    check_on_examples: Any = staticmethod(matches_examples)  # in the student's check
    essence: Callable[..., Any] | None = None
    picture: Callable[..., Any] | str | None = None

    def __new__(cls, reference: Any = None, *_: Any, **__: Any) -> Self:
        """`Exercise(...)` makes the kind that suits its reference."""
        from propgrade.author.kinds.classes import ClassExercise
        from propgrade.author.kinds.function import FunctionExercise

        suited: Any = ClassExercise if inspect.isclass(reference) else FunctionExercise
        return super().__new__(suited if cls is Exercise else cls)

    def __init__(
        self,
        reference: Callable[..., Any],
        returns: str | Mapping[str, str] = "",
        *,
        given: SearchStrategy[Case] | None = None,
        points: float = 5,
        provided: Sequence[str] = (),
        file: str = "",
        bonus: bool = False,
        may_be_none: bool = False,
        builds_on: Sequence["Exercise"] = (),
        forbid: Mapping[str, Sequence[str]] | None = None,
        essence: Callable[..., Any] | None = None,
        picture: Callable[..., Any] | str | None = None,
    ) -> None:
        place, reference = declared_at(), inspect.unwrap(reference)
        if not (inspect.isfunction(reference) or inspect.isclass(reference)):
            raise Problem(f"{place}: an Exercise is a function or a class. Try StoredAnswer.")
        name = reference.__name__
        try:
            form = self.form_of(reference, returns, may_be_none)
        except (SyntaxError, ValueError, NameError) as error:
            raise Problem(f"{place}: cannot read the form of {name}: {error}") from None
        self.begin(name, reference, form, builds_on)
        self.provided = [provided] if isinstance(provided, str) else list(provided)
        self.forbid, self.essence, self.picture = dict(forbid or {}), essence, picture
        self.file, self.bonus = file, bonus
        if file and not re.fullmatch(r"([A-Za-z_]\w*/)*[A-Za-z_]\w*\.py", file):
            raise Problem(f'{place}: `file` is a path that Python can import, such as "knn.py".')
        if unknown := [method for method in self.provided if method not in vars(reference)]:
            raise Problem(f"{place}: {name} has no method {unknown[0]} to provide.")
        if given is not None:
            self.add_usual_laws(given, points)

    def begin(self, name: str, reference: Any, form: Form, builds_on: Sequence["Exercise"]) -> None:
        """A kind with a constructor of its own calls this from there."""
        super().__init__(name, builds_on)
        self.reference, self.forbid = reference, {}
        self.form = self.declared_form = form  # `form` gains whatever the build derives
        self.laws: list[Law] = []
        self.mistakes: list[KnownAnswer] = []
        self.variations: list[KnownAnswer] = []
        self.equivalents: dict[str, KnownAnswer] = {}

    # What the author declares.

    def form_of(self, reference: Any, returns: str | Mapping[str, str], may_be_none: bool) -> Form:
        raise NotImplementedError

    def add_usual_laws(self, given: SearchStrategy[Case], points: float) -> None:
        raise Problem(f"{self.place}: {self.name} has no usual laws. Write its own, with `.law`.")

    def law(
        self,
        points: float,
        given: SearchStrategy[Case] | None = None,
        *,
        cases: int = 100,
        examples: Sequence[Case] = (),
        weak: bool = False,
        public: bool = False,
    ) -> Callable[[Function], Function]:
        """Declares a property. Its docstring is the sentence that the student reads.

        given: draws dicts; the property receives the entries that it names as parameters.
        examples: cases that are always tried.
        weak: a do-nothing answer would pass, so it scores only once another property passes. A
            property with no `given` is always weak.
        public: the student's own check runs it too. It must be defined in `assignments/support/`.
        """
        place, *callers = declaring_lines()

        def declare(check: Function) -> Function:
            if not check.__doc__:
                raise Problem(f"{place}: {check.__name__} needs a docstring for the student.")
            if not points > 0:
                raise Problem(f"{place}: {check.__name__} must be worth more than 0 points.")
            if any(law.name == check.__name__ for law in self.laws):
                raise Problem(f"{place}: {self.name} has two properties named {check.__name__}.")
            if public and not check.__module__.startswith("assignments.support"):
                raise Problem(f"{place}: move the public {check.__name__} to assignments/support/.")
            is_weak = weak or given is None
            self.laws.append(
                Law(check, points, given, cases, examples, is_weak, public, place, callers)
            )
            return check

        return declare

    def public(self, check: Callable[..., None], points: float, **options: Any) -> None:
        """Declares a property from `assignments/support/`, with the options of `law`."""
        self.law(points, public=True, **options)(check)

    def mistake(
        self,
        name: str,
        hint: str,
        edits: Mapping[str, str] | None = None,
        *,
        minor: bool = False,
        worth: float | None = None,
    ) -> KnownAnswer:
        """A known mistake. It must lose points; a minor one must keep half.

        worth: the share of the points that it earns, and the most with further faults. Set it
            low where one small edit misses the very idea of the exercise.
        """
        if worth is not None and not 0 <= worth < 1:
            raise Problem(f"{declared_at()}: `worth` is a share: at least 0, and less than 1.")
        self.mistakes.append(KnownAnswer(name, edits or {}, hint, minor, worth))
        return self.mistakes[-1]

    def mistake_table(self, table: str) -> None:
        """Many mistakes at once, each as `name (minor): old -> new` with its hint below it."""
        file, start = declared_at()
        try:
            for row in rows_of(table):
                mistake = KnownAnswer(row.name, row.edits, row.hint, row.minor, row.worth)
                mistake.place = Place(file, start + row.offset)
                self.mistakes.append(mistake)
        except Unreadable as error:
            raise Problem(f"{Place(file, start + error.offset)}: {error}") from None

    def variation(self, name: str, edits: Mapping[str, str] | None = None) -> KnownAnswer:
        """A right answer unlike the reference. It must keep full marks."""
        self.variations.append(KnownAnswer(name, edits or {}))
        return self.variations[-1]

    def equivalent(self, mutant: str, reason: str) -> None:
        """Excuses a surviving mutant, named as the audit names it, that is a right answer."""
        self.equivalents[mutant] = KnownAnswer(mutant, {}, reason)

    @property
    def points(self) -> float:
        return round(float(sum(law.points for law in self.laws)), 6)

    # What a notebook holds.

    def stub(self) -> str:
        """What students start from."""
        raise NotImplementedError

    def skeleton(self) -> str:
        """The stub, with gaps that do nothing, so that all its given lines can run."""
        return self.stub().replace("raise NotImplementedError()", "pass")

    @cached_property
    def given(self) -> list[str]:
        """The statements that the stub holds."""
        return statements_given(self.stub())

    def source(self, answer: KnownAnswer | None = None) -> str:
        """The reference, a mistake or a variation, as code that can stand in any notebook."""
        raise NotImplementedError

    @property
    def import_line(self) -> str:
        return f"from {module_names(self.file)[0]} import {self.name}" if self.file else ""

    def cells(self, assignment: str) -> list[ReleaseCell]:
        where = f"# Write {self.name} in {self.file}, and save it. Hand that file in too."
        source = f"{where}\n{self.import_line}" if self.file else self.stub()
        # With its own import, a check can say what to do even if the first cell has not been run.
        check = f'from {assignment}_support import check\n\ncheck("{self.name}")'
        return [
            ReleaseCell(self.name, "code", "solution", source),
            ReleaseCell(id_of_tests(self.name), "code", "tests", check, self.points),
        ]

    def right_sources(self) -> list[str]:
        return [self.source(answer) for answer in (None, *self.variations)]

    def is_given_away(self, lesson: str, support: str) -> bool:
        return holds_code(lesson + support, self.source(), self.stub())

    def pieces(self, answer: KnownAnswer | None) -> list[Piece]:
        """The definition of an answer, after all that it needs but the other exercises."""
        answer = answer or KnownAnswer(self.name, {}, function=self.reference, place=self.place)
        if not (answer.edits or answer.function):
            raise Problem(f"{answer.place}: {answer.name!r} needs edits, or a function below it.")
        others = [name for name, e in self.exercises.items() if e is not self and e.has_code]
        definition = answer.function or self.reference
        return pieces_of(self.course, definition, others, answer.place, answer.edits)

    # How it is graded.

    @property
    def target(self) -> str:
        """How a sandbox is asked for it."""
        return f"{self.form.kind} {self.name}"

    @property
    def definition(self) -> Any:
        """What a solved notebook holds under its name."""
        return self.reference

    @cached_property
    def lesson_folder(self) -> Path:
        """The reference runs there, so that it finds a lesson's files as the notebook does."""
        folders = (folder.parent / "assignments" for folder in self.place.file.parents)
        return next(filter(Path.is_dir, folders), Path.cwd())

    @cached_property
    def reference_file(self) -> str:
        return inspect.getfile(self.reference) if callable(self.reference) else ""

    def model(self) -> Subject:
        """The reference as a subject."""
        function = self.form.as_function(self.definition, ObjectStore())
        invoke = call_here(function, lambda file: file == self.reference_file)

        def in_lesson_folder(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            with contextlib.chdir(self.lesson_folder):
                return invoke(args, kwargs)

        return Subject(self.name, self.form, in_lesson_folder)

    def derive_form(self, calls: Sequence[Call]) -> Form:
        """Its form, with what was left undeclared taken from these calls to the reference."""
        return derived_form(self.form, self.reference, calls)

    def restore(self, form: str, value: Any) -> None:
        """Takes back from a bundle what the build derived. A form is kept there as its `repr`."""
        own = type(self.form)
        self.form, self.value = eval(form, {"Form": Form, own.__name__: own}), value

    def stand_in_command(self, call_model: Callable[..., Any]) -> tuple[Any, ...]:
        """The order for a sandbox to replace the student's answer with a right one."""
        return "define", self.name, call_model

    def near_miss(self, invoke: Invoke) -> NearMiss | None:
        """How near to right an answer is, for a kind that has no code to repair."""
        return None

    # What the audit tries. None of these may earn a mark.

    def idle_answers(self, first_results: Mapping[str, Any]) -> Iterator[tuple[str, Invoke]]:
        """Answers that do no work. `first_results` has one right result for each law."""
        return iter(())

    def idle_sources(self) -> Iterator[tuple[str, str]]:
        """Code that does no work, however close to right it is."""
        yield "the stub", self.stub()

    def delegating_sources(self) -> Iterator[tuple[str, str]]:
        """Code that only calls an exercise that it builds on."""
        return iter(())

    def distorted(self, change: Callable[[Any], Any]) -> Invoke:
        """The reference, with each part of each result changed."""
        invoke = self.model().invoke

        def changed(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, list[int]]:
            result, positions = invoke(args, kwargs)
            try:
                return self.with_parts_changed(result, change), positions
            except Exception as error:
                raise as_raised(error, lambda file: False) from None

        return changed

    def with_parts_changed(self, result: Any, change: Callable[[Any], Any]) -> Any:
        has_parts = isinstance(result, tuple) and len(self.form.fields) > 1
        return each_changed(result, change) if has_parts else change(result)


def each_changed(parts: tuple[Any, ...], change: Callable[[Any], Any]) -> tuple[Any, ...]:
    return tuple(part if isinstance(part, bool) else change(part) for part in parts)


def as_answer(function: Callable[..., Any]) -> Invoke:
    return call_here(function, lambda file: False)


def declared_in(namespace: Mapping[str, Any], kind: type[Any]) -> dict[str, Any]:
    """A grader module's exercises or questions, by name."""
    return {value.name: value for value in namespace.values() if isinstance(value, kind)}
