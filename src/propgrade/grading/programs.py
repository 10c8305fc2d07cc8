"""A student's code, and the places in it at which an exercise is tried."""

import builtins
from collections import defaultdict
from collections.abc import Iterator, Sequence

from propgrade.grading.layout import Placed, is_untouched
from propgrade.grading.located import Located, Program
from propgrade.grading.sandbox.session import Step
from propgrade.grading.skipping import Dependencies
from propgrade.grading.statements import Statement, statements_in
from propgrade.kit.imports import module_names
from propgrade.model.bundle.contents import Bundle
from propgrade.model.errors import Ungradable
from propgrade.model.submission.notebook import Cell

MAX_STATEMENTS = 3000
MAX_CHECKS = 10  # of one exercise, that see different code


class Notebook:
    """`modules` has the source of the student's own modules, by name."""

    def __init__(self, bundle: Bundle, cells: list[Placed], modules: dict[str, str]) -> None:
        self.bundle, self.modules = bundle, modules
        code = (placed for placed in cells if placed.cell.kind == "code")
        found = [(placed, s) for placed in code for s in statements_in(placed.cell.source)]
        if len(found) > MAX_STATEMENTS:
            raise Ungradable(f"The notebook has more than {MAX_STATEMENTS} top-level statements.")
        self.stubs = {
            s for _, s in found if s.binds <= bundle.exercises.keys() and is_untouched(bundle, s)
        }
        first = self.stubs_to_move([statement for _, statement in found])
        found.sort(key=lambda pair: pair[1] not in first)
        self.statements = [self.located(*pair, position) for position, pair in enumerate(found)]
        self.binders: dict[str, list[Located]] = defaultdict(list)
        for located in self.statements:
            for name in located.statement.binds:
                self.binders[name].append(located)
        self.dependencies = Dependencies(self.statements)

    def stubs_to_move(self, statements: list[Statement]) -> set[Statement]:
        """Untouched stubs go to the top, so that none replaces an answer. But a stub does replace
        a library's function, and an unanswered class stays below what it derives from."""
        answered = {name for s in statements if s not in self.stubs for name in s.binds}
        moved, from_libraries = set(), set[str]()
        for statement in statements:
            from_libraries |= {
                name
                for name, target in statement.imports.items()
                if target.rpartition(".")[0] not in self.modules
            }
            is_movable = statement.is_stub or statement.binds <= answered
            if statement in self.stubs and is_movable and not statement.binds & from_libraries:
                moved.add(statement)
        return moved

    def located(self, placed: Placed, statement: Statement, position: int) -> Located:
        bundle, released = self.bundle, placed.released
        original = statements_in(released.source) if released and released.kind == "code" else []
        is_edited = all(statement.source != other.source for other in original)
        exercise = bundle.exercises.get(released.id) if released else None
        is_edited |= bool(exercise and exercise.file)  # importing that file runs the student's code
        return Located(
            source=statement.source,
            seconds=bundle.limits.cell_seconds if is_edited else bundle.lesson_seconds,
            imports=self.libraries_behind(statement),
            protects=list(bundle.exercises) if statement.may_bind_any else [],
            statement=statement,
            cell=placed.cell,
            position=position,
            is_edited=is_edited,
            is_lesson=placed.has_role("lesson") and not is_edited,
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

    def statements_beside(self, name: str) -> list[Statement]:
        """Those of the .py file that holds an exercise's stub, if one does."""
        modules = module_names(self.bundle.exercises[name].file)
        return statements_in(self.modules.get(modules[0], "")) if modules else []

    def is_attempted(self, name: str) -> bool:
        """Whether any definition of it, in the notebook or in its file, is more than the stub."""
        beside = self.statements_beside(name)
        own = [d.statement for d in self.definitions(name) if not self.imports_its_file(d, name)]
        return any(name in s.binds and not is_untouched(self.bundle, s) for s in [*own, *beside])

    def imports_its_file(self, located: Located, name: str) -> bool:
        modules = module_names(self.bundle.exercises[name].file)
        return located.statement.imports.get(name) in [f"{module}.{name}" for module in modules]

    def own_code(self, program: Program, name: str) -> list[Statement]:
        """The last definition of an exercise in a program, and of each helper and constant that it
        reaches other than through another exercise."""
        latest = {n: located for located in program.reach for n in located.statement.binds}
        found = [latest[name]] if name in latest else []
        for located in found:
            for used in sorted(located.statement.reads - self.bundle.exercises.keys()):
                if (helper := latest.get(used)) and helper.is_edited and helper not in found:
                    statement = helper.statement
                    if not statement.imports and (
                        statement.is_definition or statement.is_constant or not statement.node
                    ):
                        found.append(helper)
        return [located.statement for located in sorted(found, key=lambda s: s.position)]

    def needed(self, end: int, *names: str) -> Program:
        """The notebook above this position, for these names."""
        return self.dependencies.program(self.statements[:end], names)

    def checks(self, name: str) -> list[int]:
        """Where the exercise's check would find an answer; without one, the notebook's end."""
        first = min((d.position for d in self.definitions(name)), default=len(self.statements))
        calls = [s.position for s in self.statements[first:] if s.statement.checked == name]
        return calls or [len(self.statements)]

    def program(self, name: str) -> Program:
        """The notebook at the exercise's last check."""
        return self.needed(self.checks(name)[-1], name)

    def other_programs(self, name: str) -> Iterator[Program]:
        """The other places at which an exercise is tried, as far as their code differs."""
        seen = [self.program(name).steps]
        for whole in self.other_places(name):
            program = self.dependencies.program(whole, [name])
            if program.steps not in seen:
                seen.append(program.steps)
                yield program

    def other_places(self, name: str) -> Iterator[list[Located]]:
        """Its other checks, and the notebook's end. Then, without what overwrites a function, the
        end again, and the place of its last definition."""
        *earlier, _ = checks = self.checks(name)
        changed = [
            at
            for before, at in zip([0, *earlier], earlier)
            if any(s.is_edited and not s.statement.checked for s in self.statements[before:at])
        ]
        for at in [*changed[:1], *reversed(changed[1:][2 - MAX_CHECKS :])]:
            yield self.statements[:at]
        yield self.statements
        yield self.without_overwrites(self.statements)
        for last in self.definitions(name)[-1:]:
            cell_end = 1 + max(s.position for s in self.statements if s.cell is last.cell)
            is_checked = last.position < checks[-1] < len(self.statements)
            at = next(at for at in checks if at > last.position) if is_checked else cell_end
            yield self.without_overwrites(self.statements[:at])

    def without_overwrites(self, statements: list[Located]) -> list[Located]:
        """Less those that put a value in place of a function, a class or a library, as `sum = 0`
        does, and those of the lesson that take a name of the student's."""
        kept, functions, students = [], set(vars(builtins)), set[str]()
        for located in statements:
            statement = located.statement
            if located.is_lesson and statement.replaces & students:
                continue
            if statement.is_definition:
                functions |= set() if statement in self.stubs else statement.binds
            elif statement.replaces & functions:
                continue
            if located.is_edited and not statement.imports:
                students |= statement.binds
            kept.append(located)
        return kept

    def before(self, cells: Sequence[Cell]) -> Program:
        """What these cells need from those above them."""
        own = [located for located in self.statements if located.cell in cells]
        end = min((located.position for located in own), default=0)
        return self.needed(end, *{name for s in own for name in self.dependencies.needs_of(s)})

    def as_shown_step(self, cell: Cell) -> Step:
        imports = [name for s in self.statements if s.cell is cell for name in s.imports]
        return Step(cell.source, self.bundle.limits.cell_seconds, imports, shows=True)
