"""Draws each property's cases once, and keeps them in `cases/`."""

import ast
import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import hypothesis
import msgspec
from hypothesis import Phase, Verbosity
from hypothesis.errors import Unsatisfiable

from propgrade.author.exercise import PLAIN_RUN, Exercise, Law
from propgrade.author.loading import blame
from propgrade.build.sources import Library
from propgrade.errors import Problem
from propgrade.files import digest, write_file
from propgrade.kit.syntax import roots_used
from propgrade.kit.trial import Case, Discard, attempt, explain, keys_used
from propgrade.kit.wording import as_call
from propgrade.sandbox.codec import NotPlain, decode, encode

FORMAT = 1
PUBLIC_CASES = 12
TRIES_PER_CASE = 10
NUMBER = re.compile(r"(?<![\w.])\d[\d.]*(?:e[+-]?\d+)?")

Size = tuple[bool, int]  # too big to work by hand; the length of the call


class Stored(msgspec.Struct):
    """The file of one property. Each case is encoded by `codec`."""

    format: int
    strategy: str  # a digest of its source
    public: list[bytes]
    hidden: list[bytes]
    discarded: int  # by the precondition, while drawing
    searched: list[str] = []  # digests of the mistakes whose counterexamples were sought


class Enough(BaseException):
    """Ends a Hypothesis run early."""


def explore(law: Law, seed: str, most: int, visit: Callable[[bytes], bool | None]) -> None:
    """Visits drawn cases. Hypothesis shrinks one for which `visit` returns True."""

    def test(case: Case) -> None:
        if not isinstance(case, dict):
            raise Problem(f"{law.place}: the strategy of {law.name} must draw dicts.")
        assert not visit(encode(case))

    options = hypothesis.settings(
        PLAIN_RUN,
        max_examples=most,
        phases=[Phase.generate, Phase.shrink],
        derandomize=False,
        report_multiple_bugs=False,
        verbosity=Verbosity.quiet,
    )
    assert law.given is not None
    with contextlib.suppress(Enough, AssertionError, Unsatisfiable):
        hypothesis.seed(seed)(options(hypothesis.given(law.given)(test)))()


@dataclass
class LawCases:
    """One property's cases, each of which the reference passes."""

    root: Path
    exercise: Exercise
    law: Law
    stored: Stored = field(default_factory=lambda: Stored(FORMAT, "", [], [], 0))
    sizes: dict[bytes, Size | None] = field(default_factory=dict)

    @property
    def hidden(self) -> list[bytes]:
        return self.stored.hidden

    def size(self, case: bytes) -> Size | None:
        """Runs the reference on a case. None if the precondition discards it."""
        if case not in self.sizes:
            self.sizes[case] = self.measure(decode(case))
        return self.sizes[case]

    def measure(self, case: Case) -> Size | None:
        law, model = self.law, self.exercise.model()
        try:
            failure = attempt(law.function, model, case)
        except Discard:
            return None
        except Exception as error:
            cause = f"{law.name} raised {type(error).__name__}: {error}"
            raise Problem(f"{blame(error, self.root)}: {cause}") from error
        if failure:
            story = "\n  ".join(line for _, line in explain(model, failure))
            raise Problem(f"{law.place}: the reference fails {law.name}.\n  {story}")
        if not model.calls:
            raise Problem(f"{law.place}: {law.name} never calls {model.name}.")
        text = as_call("", model.calls[0].args, model.calls[0].kwargs)
        numbers = NUMBER.findall(text)
        return len(numbers) > 24 or any(len(number) > 6 for number in numbers), len(text)

    def draw(self, seed: object) -> None:
        law, seen = self.law, set()
        self.stored = Stored(FORMAT, self.stored.strategy, [], [], 0)

        def fill(cases: list[bytes], count: int, purpose: str) -> None:
            def keep(case: bytes) -> None:
                if (key := encode(keys_used(law.function, decode(case)))) not in seen:
                    seen.add(key)
                    if self.size(case) is None:
                        self.stored.discarded += 1
                    else:
                        cases.append(case)
                if len(cases) == count:
                    raise Enough

            explore(
                law,
                digest(seed, self.exercise.name, law.name, purpose),
                count * TRIES_PER_CASE,
                keep,
            )

        try:
            if law.given is not None and law.public:
                fill(self.stored.public, min(PUBLIC_CASES, -(-law.cases // 4)), "public")
            if law.given is not None:
                fill(self.stored.hidden, law.cases, "hidden")
        except NotPlain as error:
            raise Problem(f"{law.place}: a case must be plain data, not {error}.") from None
        except Problem:
            raise
        except Exception as error:
            raise Problem(f"{blame(error, self.root)}: {type(error).__name__}: {error}") from error

    def load_or_draw(self, file: Path, strategy: str, seed: object, redraw: bool) -> None:
        if file.exists() and not redraw:
            try:
                self.stored = msgspec.msgpack.decode(file.read_bytes(), type=Stored)
            except msgspec.MsgspecError:
                raise Problem(f"{file} is damaged. Restore it, or build with --redraw.") from None
            if self.stored.format > FORMAT:
                raise Problem(f"{file} comes from a later propgrade. Upgrade to read it.")
        is_current = self.stored.strategy == strategy
        if not is_current or sum(self.size(c) is None for c in self.hidden) > len(self.hidden) / 10:
            self.stored.strategy = strategy
            self.draw(seed)

    def save(self, file: Path) -> None:
        if self.law.given is not None:
            write_file(file, msgspec.msgpack.encode(self.stored))

    def examples(self) -> list[bytes]:
        law = self.law
        try:
            return [encode(case) for case in law.examples or ([{}] if law.given is None else [])]
        except NotPlain as error:
            raise Problem(f"{law.place}: an example must be plain data, not {error}.") from None

    def ordered(self, cases: list[bytes]) -> list[bytes]:
        sizes = {case: size for case in cases if (size := self.size(case))}
        return sorted(sizes, key=sizes.__getitem__)

    def graded(self) -> list[bytes]:
        """All cases, smallest first, so that the first failure is one to work by hand."""
        if cases := self.ordered([*self.examples(), *self.stored.public, *self.hidden]):
            return cases
        raise Problem(f"{self.law.place}: {self.law.name} is vacuous: no case meets its `assume`.")

    def public_cases(self) -> list[Case]:
        cases = self.examples() if self.law.given is None else self.stored.public
        return [decode(case) for case in self.ordered(cases)]


def strategy_digest(library: Library, law: Law, seed: int) -> str:
    """Changes with the strategy's code and all that it reaches, but not with comments or layout."""
    calls = [
        node
        for node in ast.walk(library.module(law.place.file).tree)
        if isinstance(node, ast.Call)
        and node.lineno <= law.place.line <= (node.end_lineno or 0)
        and getattr(node.func, "attr", "") in ("law", "public")
    ]
    parts: list[ast.AST] = [k.value for call in calls for k in call.keywords if k.arg == "given"]
    parts += [call.args[1] for call in calls if len(call.args) > 1 and not law.public]
    wanted = [(law.place.file, name) for part in parts for name in roots_used(part)]
    for piece in library.gather(wanted):
        module = library.locate(".".join(piece.text.split()[1:4:2])) if piece.is_import else None
        parts.append(library.module(module).tree if module else ast.parse(piece.text))
    code = [re.sub(r'(?s)""".*?"""|\s', "", ast.unparse(part)) for part in parts]
    return digest(seed, law.cases, law.public, sorted(code))
