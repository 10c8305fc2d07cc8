"""Which of a notebook's statements an exercise may depend on. Only those are run.

A program is the statements that one exercise needs, in the notebook's order. The first is the
notebook as it stands at the exercise's own check. The others are tried only if that one fails.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from propgrade.grading.layout import Placed, is_untouched
from propgrade.grading.sandbox.session import Step
from propgrade.grading.statements import Statement, statements_in
from propgrade.model.bundle.contents import Bundle
from propgrade.model.errors import Ungradable
from propgrade.model.submission.notebook import Cell

# These only compute or draw, but for the functions in SIDE_EFFECT.
INERT_LIBRARIES = re.compile(
    r"(numpy|scipy|math|matplotlib|mpl_toolkits|seaborn|plotly|pandas|sklearn|torch|sympy|tqdm|time"
    r"|timeit|random|itertools|functools|collections|statistics|copy|typing|pprint|dataclasses"
    r"|operator|fractions|heapq|IPython\.display|\w+_support)\b"
)
SIDE_EFFECT = re.compile(
    r"save|dump|write|to_?(file|csv|json|pickle|parquet|excel)|(manual_)?seed$|seterr"
    r"|set_(printoptions|option|config|default)|memmap"
)
DYNAMIC = re.compile(r"eval|exec|globals|locals|vars|get_ipython|In|Out|_+|_i*\d*")
MAX_STATEMENTS = 3000
OUTSIDE = {"open", "setattr", "delattr", "exit", "quit", "__import__", "__builtins__", "cd"}


@dataclass(eq=False, kw_only=True)
class Located(Step):
    """A statement at its place in the notebook."""

    statement: Statement
    cell: Cell
    position: int
    is_lesson: bool  # one of the lesson's examples or figures
    is_edited: bool


@dataclass
class Program:
    steps: Sequence[Step]
    reach: Sequence[Located]  # those that it needs by name, and not for a side effect
    end: int = 0  # the position of the first statement that is too late for it


class Notebook:
    """A student's code. Untouched stubs come first, so that none replaces an answer."""

    def __init__(self, bundle: Bundle, cells: list[Placed], modules: dict[str, str]) -> None:
        self.bundle, self.cells, self.modules = bundle, cells, modules
        code = (placed for placed in cells if placed.cell.kind == "code")
        found = [(placed, s) for placed in code for s in statements_in(placed.cell.source)]
        if len(found) > MAX_STATEMENTS:
            raise Ungradable(f"The notebook has more than {MAX_STATEMENTS} top-level statements.")
        self.stubs = {
            s for _, s in found if s.binds <= bundle.exercises.keys() and is_untouched(bundle, s)
        }
        # A class keeps its place, after what it derives from, unless it would replace an answer.
        answered = {name for _, s in found if s not in self.stubs for name in s.binds}
        first = {s for s in self.stubs if s.is_stub or s.binds <= answered}
        found.sort(key=lambda pair: pair[1] not in first)
        self.statements = [self.located(*pair, position) for position, pair in enumerate(found)]
        # By name: the statements that bind it, those that define it, and what it is imported as.
        self.binders: dict[str, list[Located]] = defaultdict(list)
        self.defining: dict[str, list[Statement]] = defaultdict(list)
        self.targets: dict[str, set[str]] = defaultdict(set)
        for located in self.statements:
            statement = located.statement
            for name in statement.binds:
                self.binders[name].append(located)
                self.defining[name] += [statement] if statement.is_definition else []
            for name, target in statement.imports.items():
                self.targets[name].add(target)

    def located(self, placed: Placed, statement: Statement, position: int) -> Located:
        bundle, released = self.bundle, placed.released
        original = statements_in(released.source) if released and released.kind == "code" else []
        is_edited = all(statement.source != other.source for other in original)
        is_answer = not statement.binds.isdisjoint(bundle.exercises)
        is_own = is_edited and (statement.is_definition or is_answer)
        return Located(
            source=statement.source,
            seconds=bundle.limits.cell_seconds if is_edited else bundle.lesson_seconds,
            imports=self.libraries_behind(statement),
            statement=statement,
            cell=placed.cell,
            position=position,
            is_lesson=placed.has_role("lesson") and not is_own,
            is_edited=is_edited,
        )

    def libraries_behind(self, statement: Statement) -> list[str]:
        """What it imports, with the support file and the student's modules looked through."""
        libraries = []
        for name in statement.libraries:
            if name in self.modules:
                inner = (n for s in statements_in(self.modules[name]) for n in s.libraries)
                libraries += [other for other in inner if other not in self.modules]
            else:
                libraries.append(name)
        # A package such as SciPy loads its parts on first use. Those that the fork server may
        # have loaded already are loaded now, so that no mark depends on whether it has.
        packages = {name.partition(".")[0] for name in libraries}
        return libraries + [n for n in self.bundle.libraries if n.partition(".")[0] in packages]

    def definitions(self, name: str) -> list[Located]:
        own = (b for b in self.binders[name] if not b.is_lesson)
        return [b for b in own if not (b.statement.is_stub or b.statement in self.stubs)]

    def own_code(self, program: Program, name: str) -> list[Statement]:
        """The last definition of an exercise in a program, and of each helper and constant that it
        reaches other than through another exercise."""
        latest = {n: located for located in program.reach for n in located.statement.binds}
        found = [latest[name]] if name in latest else []
        for located in found:
            for used in sorted(located.statement.reads - self.bundle.exercises.keys()):
                if (helper := latest.get(used)) and helper.is_edited and helper not in found:
                    statement = helper.statement
                    if not (statement.imports or helper.is_lesson) and (
                        statement.is_definition or statement.is_constant or not statement.node
                    ):
                        found.append(helper)
        return [located.statement for located in sorted(found, key=lambda s: s.position)]

    def checks(self, name: str) -> list[int]:
        """Where the exercise's check would find an answer, the last first."""
        first = min((d.position for d in self.definitions(name)), default=len(self.statements))
        calls = (s.position for s in self.statements[first:] if s.statement.checked == name)
        return sorted(calls, reverse=True)[:3] or [len(self.statements)]

    def program(self, name: str) -> Program:
        return self.needed(self.checks(name)[0], name)

    def other_programs(self, name: str) -> Iterator[Program]:
        """At its other checks; at the notebook's end; and just after its last definition.

        The last two also go without what overwrites a function or a library, such as `sum = 0`.
        """
        end, seen = len(self.statements), [self.program(name).reach]
        last = max((d.position + 1 for d in self.definitions(name)), default=end)
        readings = [(at, False) for at in (*self.checks(name)[1:], end)]
        for at, is_tidied in (*readings, (end, True), (last, True)):
            program = self.needed(at, name, is_tidied=is_tidied)
            if program.reach not in seen:
                seen.append(program.reach)
                yield program

    def before(self, cells: Sequence[Cell]) -> Program:
        """What these cells need from those above them."""
        own = [located for located in self.statements if located.cell in cells]
        end = min((located.position for located in own), default=0)
        return self.needed(end, *{name for located in own for name in located.statement.reads})

    def as_shown_step(self, cell: Cell) -> Step:
        imports = [name for s in self.statements if s.cell is cell for name in s.imports]
        return Step(cell.source, self.bundle.limits.cell_seconds, imports, shows=True)

    def in_full(self, end: int) -> Program:
        """Every cell up to this statement's, as Restart and Run All would run it."""
        imports: dict[Cell, list[str]] = defaultdict(list)
        for located in self.statements[: end + 1]:
            if not located.statement.is_stub:
                imports[located.cell] += located.imports
        seconds = max(self.bundle.limits.cell_seconds, self.bundle.lesson_seconds)
        return Program([Step(cell.source, seconds, imports[cell]) for cell in imports], [], end)

    def is_uncertain(self, program: Program) -> bool:
        """Whether it has variables that can change, looks names up as it runs, or shares one with
        the lesson. Only the whole notebook can then show that nothing was left out."""
        names = {name for located in program.reach for name in located.statement.reads}
        is_literal = (
            len(program.reach) == 1
            and isinstance(program.reach[0].statement.node, ast.Assign)
            and not names
        )
        if not (is_literal or all(located.statement.is_constant for located in program.reach)):
            return True
        left_out = {binder for name in names for binder in self.binders[name]} - {*program.reach}
        return any(map(DYNAMIC.fullmatch, names)) or any(
            binder.is_lesson and binder.position < program.end for binder in left_out
        )

    def needed(self, end: int, *names: str, is_tidied: bool = False) -> Program:
        sources = [source for name in names for source in self.sources_of(name, end, is_tidied)]
        reach = self.closure(sources, end, is_tidied)
        effects = [located for located in self.side_effects if located.position < end]
        steps = self.closure([*reach, *effects], end, is_tidied) if effects else reach
        return Program(steps, reach, end)

    def closure(self, start: Iterable[Located], end: int, is_tidied: bool) -> list[Located]:
        found, pending, names = set[Located](), list(start), set[str]()
        while pending:
            if (located := pending.pop()) not in found:
                found.add(located)
                statement = located.statement
                may_alias = not (statement.is_constant or located.is_lesson)  # as `b = a` does
                for name in (statement.reads | (statement.binds if may_alias else set())) - names:
                    names.add(name)
                    pending += self.sources_of(name, end, is_tidied)
        return sorted(found, key=lambda located: located.position)

    def sources_of(self, name: str, end: int, is_tidied: bool) -> list[Located]:
        """The statements that bind a name or may change its value. The lesson's count only for a
        name that neither the student nor Python has defined."""
        binders = [binder for binder in self.binders[name] if binder.position < end]
        if is_tidied and not binders:  # a helper that is defined further down
            binders = self.definitions(name)[:1]
        own, is_builtin = [b for b in binders if not b.is_lesson], hasattr(builtins, name)
        if is_tidied and (is_builtin or any(b.statement.is_definition for b in own)):
            return [binder for binder in own if binder.statement.is_definition]
        is_lessons = not (own or is_builtin or (is_tidied and self.may_bind_any))
        binders = binders if is_lessons else own
        can_change = not all(binder.statement.is_constant for binder in binders)
        readers, changers = self.users
        return binders + [
            located
            for located in changers[name] + (readers[name] if can_change else [])
            if located.position < end and name not in located.statement.binds
            if is_lessons or not located.is_lesson
        ]

    def executed_by(self, located: Located) -> list[Statement]:
        """The statement, and the notebook's functions that it may call."""
        if located.statement.is_function:
            return []
        found, names = [located.statement], set[str]()
        for statement in found:
            for name in statement.reads - names:
                names.add(name)
                found += self.defining[name]
        return found

    @cached_property
    def users(self) -> tuple[dict[str, list[Located]], dict[str, list[Located]]]:
        """By name: the statements that may read it when they run, and those that may change it."""
        readers, changers = defaultdict(list), defaultdict(list)
        for located in self.statements:
            executed = self.executed_by(located)
            for name in {name for statement in executed for name in statement.reads}:
                readers[name].append(located)
            running = [s for s in executed if s.is_function or s is located.statement]
            for name in {name for statement in running for name in statement.changes}:
                changers[name].append(located)
        return readers, changers

    @cached_property
    def side_effects(self) -> list[Located]:
        """The student's statements that may matter though no name leads to them."""
        return [
            located
            for located in self.statements
            if (located.is_edited or not located.is_lesson) and self.has_side_effect(located)
        ]

    def has_side_effect(self, located: Located) -> bool:
        statement = located.statement
        if not statement.node or "*" in statement.imports:
            return True
        if statement.imports:  # the student's own module, or a library, may do anything
            return not all(map(INERT_LIBRARIES.match, statement.imports.values()))
        return not self.reaching_out.isdisjoint(self.executed_by(located))

    @cached_property
    def reaching_out(self) -> set[Statement]:
        """The statements whose own code uses something that does more than compute or draw."""
        has_unknown_names = not all(map(INERT_LIBRARIES.match, self.targets["*"]))

        def reaches_out(name: str, is_imported: bool) -> bool:
            root = name.partition(".")[0]
            if not (is_imported or self.binders[root]):
                is_unknown = has_unknown_names and not hasattr(builtins, root)
                return is_unknown or root in OUTSIDE or bool(DYNAMIC.fullmatch(root))
            return any(
                not INERT_LIBRARIES.match(target) or SIDE_EFFECT.match(target.rpartition(".")[2])
                for target in ([name] if is_imported else self.targets[root])
            )

        roots = [s for s in self.statements if s.is_edited or not s.is_lesson]
        return {
            statement
            for statement in {s for located in roots for s in self.executed_by(located)}
            if any(reaches_out(*use) for use in statement.uses)
            or any(map(SIDE_EFFECT.match, re.findall(r"\.(\w+)", statement.source)))
        }

    @cached_property
    def may_bind_any(self) -> bool:
        return any(located.statement.may_bind_any for located in self.statements)
