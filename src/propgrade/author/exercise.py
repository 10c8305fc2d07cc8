"""What an author declares: exercises, with their properties, mistakes and variations."""

import contextlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from hypothesis import HealthCheck, settings
from hypothesis.strategies import SearchStrategy

from propgrade.author.forms import declared_form
from propgrade.author.mistake_table import Unreadable, entries_of
from propgrade.author.places import Place, declared_at, declaring_lines
from propgrade.kit.forms import Form
from propgrade.kit.objects import ObjectStore
from propgrade.kit.selfcheck import sentence_of
from propgrade.kit.subjects import Subject
from propgrade.kit.trial import Case, call_here
from propgrade.model.errors import Problem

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
class Answer:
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


class Exercise:
    """A function or a class of the reference that students write.

    returns: the result's form, such as "w: float[len(w0)], steps: int" (see `Form`); for a class,
        a dict of those of its members. What is left out is derived from the reference's results.
    given: a strategy of the function's arguments, for the usual laws, which are worth `points`.
    provided: the methods of a class that the stub holds in full.
    builds_on: earlier exercises that an answer may call; a wrong one is replaced by a stand-in.
    forbid: words for the stub, each with patterns: {"an eigensolver": ["numpy.linalg.eig*"]}.
    essence: `essence(result, *args, **kwargs)` drops a result's free choices, such as signs, so
        that two spellings of one mistake compare equal.
    picture: `picture(result, *args, **kwargs)` draws a failing call, or returns None. Given as
        a dotted name, it is imported only when it is needed, which spares a regrade matplotlib.
    """

    def __init__(
        self,
        reference: Callable[..., Any],
        returns: str | Mapping[str, str] = "",
        *,
        given: SearchStrategy[Case] | None = None,
        points: float = 5,
        provided: Sequence[str] = (),
        may_be_none: bool = False,
        builds_on: Sequence["Exercise"] = (),
        forbid: Mapping[str, Sequence[str]] | None = None,
        essence: Callable[..., Any] | None = None,
        picture: Callable[..., Any] | str | None = None,
    ) -> None:
        place, reference = declared_at(), inspect.unwrap(reference)
        if not (inspect.isfunction(reference) or inspect.isclass(reference)):
            raise Problem(f"{place}: an Exercise is a function or a class. Try StoredAnswer.")
        try:
            form = declared_form(reference, returns, may_be_none)
        except (SyntaxError, ValueError, NameError) as error:
            name = reference.__name__
            raise Problem(f"{place}: cannot read the form of {name}: {error}") from None
        self.begin(reference.__name__, reference, form, builds_on)
        self.provided = [provided] if isinstance(provided, str) else list(provided)
        self.forbid, self.essence, self.picture = dict(forbid or {}), essence, picture
        if unknown := [name for name in self.provided if name not in vars(reference)]:
            raise Problem(f"{place}: {self.name} has no method {unknown[0]} to provide.")
        if given is not None and self.kind == "class":
            raise Problem(f"{place}: a class has no usual laws. Write its own, with `.law`.")
        if given is not None:
            from propgrade.author.laws import usual

            usual(self, given, points)

    def begin(self, name: str, reference: Any, form: Form, bases: Sequence["Exercise"]) -> None:
        """What every kind of exercise has."""
        self.place, self.name, self.reference, self.form = declared_at(), name, reference, form
        self.declared_form = form  # `form` gains whatever the build derives
        if not all(isinstance(base, Exercise) for base in bases):
            raise Problem(f"{self.place}: `builds_on` lists exercises, not functions or names.")
        self.builds_on, self.provided, self.forbid = list(bases), [], {}
        self.essence = self.picture = None
        self.laws: list[Law] = []
        self.mistakes: list[Answer] = []
        self.variations: list[Answer] = []
        self.equivalents: dict[str, Answer] = {}

    @property
    def kind(self) -> str:
        """ "function", "class" or "stored"."""
        return self.form.kind

    @property
    def target(self) -> str:
        """How a sandbox is asked for it."""
        return f"{self.kind} {self.name}"

    @property
    def definition(self) -> Any:
        """What a solved notebook holds under its name."""
        return self.reference

    @cached_property
    def lesson_folder(self) -> Path:
        """The reference runs there, so that it finds a lesson's files as the notebook does."""
        folders = (folder.parent / "assignments" for folder in self.place.file.parents)
        return next(filter(Path.is_dir, folders), Path.cwd())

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
    ) -> Answer:
        """A known mistake. It must lose points; a minor one must keep half.

        worth: the share of the points that it earns at least, in place of a near miss's. Set it
            low where one small edit misses the very idea of the exercise.
        """
        if worth is not None and not 0 <= worth < 1:
            raise Problem(f"{declared_at()}: `worth` is a share: at least 0, and less than 1.")
        self.mistakes.append(Answer(name, edits or {}, hint, minor, worth))
        return self.mistakes[-1]

    def mistake_table(self, table: str) -> None:
        """Many mistakes at once, each as `name (minor): old -> new` with its hint below it."""
        file, start = declared_at()
        try:
            for entry in entries_of(table):
                mistake = Answer(entry.name, entry.edits, entry.hint, entry.minor, entry.worth)
                mistake.place = Place(file, start + entry.offset)
                self.mistakes.append(mistake)
        except Unreadable as error:
            raise Problem(f"{Place(file, start + error.offset)}: {error}") from None

    def variation(self, name: str, edits: Mapping[str, str] | None = None) -> Answer:
        """A right answer unlike the reference. It must keep full marks."""
        self.variations.append(Answer(name, edits or {}))
        return self.variations[-1]

    def equivalent(self, mutant: str, reason: str) -> None:
        """Excuses a surviving mutant, named as the audit names it, that is a right answer."""
        self.equivalents[mutant] = Answer(mutant, {}, reason)

    @property
    def points(self) -> float:
        return round(float(sum(law.points for law in self.laws)), 6)

    def model(self) -> Subject:
        """The reference as a subject."""
        function = ObjectStore().function_for(self.kind, self.definition)
        invoke = call_here(function, lambda file: file == self.reference_file)

        def in_lesson_folder(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            with contextlib.chdir(self.lesson_folder):
                return invoke(args, kwargs)

        return Subject(self.name, self.form, in_lesson_folder)

    @cached_property
    def reference_file(self) -> str:
        return inspect.getfile(self.reference) if callable(self.reference) else ""


def declared_in(namespace: Mapping[str, Any], kind: type[Any]) -> dict[str, Any]:
    """A grader module's exercises or questions, by name."""
    return {value.name: value for value in namespace.values() if isinstance(value, kind)}
