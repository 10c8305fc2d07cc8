"""What an author declares: exercises, their properties, mistakes and variations, and questions."""

import inspect
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hypothesis import HealthCheck, settings
from hypothesis.strategies import SearchStrategy

from propgrade.author.mistake_table import Unreadable, entries_of
from propgrade.errors import Problem
from propgrade.kit.forms import Form
from propgrade.kit.selfcheck import sentence_of
from propgrade.kit.trial import Case, Subject, call_here

Function = TypeVar("Function", bound=Callable[..., Any])
# Hypothesis with nothing that depends on the machine's speed or on an earlier run.
PLAIN_RUN = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))


class Place(NamedTuple):
    file: Path
    line: int

    def __str__(self) -> str:
        return self.within(Path.cwd())

    def within(self, root: Path) -> str:
        file = self.file.relative_to(root) if self.file.is_relative_to(root) else self.file
        return f"{file}:{self.line}"


def declaring_lines() -> list[Place]:
    """The callers outside this package, from the nearest to the one at the top of its module."""
    places = []
    for frame, line in traceback.walk_stack(sys._getframe()):
        is_ours = frame.f_globals.get("__package__") == __package__
        if not is_ours and frame.f_code.co_filename != "<string>":
            places.append(Place(Path(frame.f_code.co_filename), line))
            if frame.f_code.co_name == "<module>":
                break
    return places


def declared_at() -> Place:
    return declaring_lines()[0]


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


@dataclass
class Question:
    """A written question, marked by hand against a model answer.

    rubric: what markers start from. Each comment has the points that it adds, or takes away.
    """

    name: str
    points: float
    answer: str
    rubric: Mapping[str, float] = field(default_factory=dict)
    place: Place = field(default_factory=declared_at)


class Exercise:
    """A function of the reference that students write.

    returns: the result's form, such as "w: float[len(w0)], steps: int" (see `Form`).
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
        returns: str,
        *,
        may_be_none: bool = False,
        builds_on: Sequence["Exercise"] = (),
        forbid: Mapping[str, Sequence[str]] | None = None,
        essence: Callable[..., Any] | None = None,
        picture: Callable[..., Any] | str | None = None,
    ) -> None:
        self.place = declared_at()
        self.reference = inspect.unwrap(reference)
        self.name: str = reference.__name__
        self.builds_on, self.forbid = list(builds_on), dict(forbid or {})
        self.essence, self.picture = essence, picture
        self.laws: list[Law] = []
        self.mistakes: list[Answer] = []
        self.variations: list[Answer] = []
        self.equivalents: dict[str, Answer] = {}
        parameters = inspect.signature(reference).parameters.values()
        bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
        try:
            self.form = Form(str(bare)[1:-1], returns, may_be_none)
        except (SyntaxError, ValueError, NameError) as error:
            raise Problem(f"{self.place}: cannot read the form of {self.name}: {error}") from None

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
        return Subject(self.name, self.form, call_here(self.reference, lambda file: True))


def declared_in(namespace: Mapping[str, Any], kind: type[Any]) -> dict[str, Any]:
    """A grader module's exercises or questions, by name."""
    return {value.name: value for value in namespace.values() if isinstance(value, kind)}
