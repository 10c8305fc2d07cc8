"""Leaves out the statements that cannot affect an exercise, such as figures and scratch prints.

This only saves time. A statement is kept if it may bind or change something that a kept statement
uses, or if it may do anything that names do not show.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from propgrade.grading.effects import Effect, effects_of
from propgrade.grading.located import Located, Program
from propgrade.grading.statements import Statement

GENERATORS = "the shared random generators"  # which are treated as one more variable


@dataclass
class Footprint:
    """What running a statement may do, with the notebook's functions that it may call."""

    reads: set[str]
    changes: set[str]  # also of functions and classes, which merely reading does not change
    effects: Effect


class Dependencies:
    def __init__(self, statements: Sequence[Located]) -> None:
        self.bound: dict[str, set[str]] = {}
        self.definitions: dict[str, list[Statement]] = defaultdict(list)
        for statement in (located.statement for located in statements):
            for name in statement.binds:
                self.bound.setdefault(name, set())
                if statement.is_definition and not statement.imports:
                    self.definitions[name].append(statement)
            for name, target in statement.imports.items():
                self.bound[name].add(target)
        self.effects = {s.statement: effects_of(s.statement, self.bound) for s in statements}
        self.footprints = {located: self.footprint(located) for located in statements}
        self.users: dict[str, list[Located]] = defaultdict(list)
        for located, footprint in self.footprints.items():
            for name in footprint.reads | footprint.changes:
                self.users[name].append(located)

    def footprint(self, located: Located) -> Footprint:
        own = located.statement
        if own.only_defines:
            return Footprint(set(), set(own.binds), Effect.NONE)
        code, reads, changes = [own], set[str](), set(own.replaces)
        for statement in code:
            changes |= statement.replaces - statement.binds
            # As in `Scaler.seen.append(1)`.
            members = (name.partition(".") for name, _ in statement.uses)
            changes |= {root for root, dot, _ in members if dot and root in self.definitions}
            for name in statement.reads - reads:
                reads.add(name)
                code += self.definitions.get(name, [])
        effects = reduce(or_, (self.effects[statement] for statement in code))
        if Effect.RANDOM in effects:
            changes.add(GENERATORS)
        # The lesson only calls the student's functions, as grading itself is about to do.
        return Footprint(reads, changes, self.effects[own] if located.is_lesson else effects)

    def needs_of(self, located: Located) -> set[str]:
        """The names that a kept statement depends on."""
        statement, footprint = located.statement, self.footprints[located]
        needs = statement.reads | (footprint.changes & {GENERATORS})
        # After `b = a`, whatever changes b may change a. The lesson's blocks only draw and print.
        if not (statement.is_constant or (located.is_lesson and statement.is_block)):
            needs |= statement.binds
        return needs

    def program(self, whole: Sequence[Located], names: Iterable[str]) -> Program:
        present = set(whole)
        reach = self.closure((s for name in names for s in self.sources(name, present)), present)
        outside = [s for s in whole if Effect.OUTSIDE in self.footprints[s].effects]
        steps = self.closure([*reach, *outside], present)
        return Program(whole, whole if self.any_has(steps, Effect.READS_ANYTHING) else steps, reach)

    def closure(self, start: Iterable[Located], present: set[Located]) -> list[Located]:
        found, pending, names = set[Located](), list(start), set[str]()
        while pending:
            if (located := pending.pop()) not in found:
                found.add(located)
                for name in self.needs_of(located) - names:
                    names.add(name)
                    pending += self.sources(name, present)
        return sorted(found, key=lambda located: located.position)

    def sources(self, name: str, present: set[Located]) -> list[Located]:
        """Those that may give a name its value. A list may be changed by whatever reads it."""
        users = [located for located in self.users.get(name, []) if located in present]
        changers = [located for located in users if name in self.footprints[located].changes]
        is_constant = all(
            changer.statement.is_constant and name in changer.statement.binds
            for changer in changers
        )
        return changers if is_constant else users

    def any_has(self, statements: Iterable[Located], effect: Effect) -> bool:
        return any(effect in self.effects[located.statement] for located in statements)
