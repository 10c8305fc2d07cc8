"""Decides what an update takes, and what it holds back. Nothing here writes."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from propgrade.build.updating.copied import Digests, Files, digests
from propgrade.build.updating.usage import lessons_in, unit_of, used_by
from propgrade.model.errors import Problem

Trial = Callable[[str, Files], str]  # why an assignment or demo fails with these files, or ""


@dataclass
class Choices:
    """The assignments and paths that the instructor has decided on."""

    take: Sequence[str] = ()
    keep: Sequence[str] = ()
    skip: Sequence[str] = ()


class UpdatePlan:
    """A unit is taken whole or held whole; see `unit_of`."""

    def __init__(self, present: Files, copied: Digests, bundled: Files, choices: Choices) -> None:
        self.present, self.copied, self.bundled = present, copied, bundled
        self.ours, self.theirs = digests(present), digests(bundled)
        self.assignments = lessons_in([*copied, *bundled])
        self.paths = sorted({*copied, *bundled})
        self.take, self.keep, self.skip = map(
            self.named, (choices.take, choices.keep, choices.skip)
        )
        if twice := self.take & self.keep or (self.take | self.keep) & self.skip:
            raise Problem(f"Give only one of --take, --keep and --skip for {min(twice)}.")
        self.changes: dict[str, list[str]] = defaultdict(list)  # the paths to write or remove
        self.conflicts: list[str] = []  # changed both here and in the bundled course
        self.held: dict[str, str] = {}  # with the reason
        self.broken: dict[str, str] = {}  # what fails in the same way, updated or not
        for path in self.paths:
            self.sort(path)

    def unit(self, path: str) -> str:
        return unit_of(path, self.assignments)

    def named(self, names: Sequence[str]) -> set[str]:
        """The paths that some assignments, files or folders stand for."""
        paths = set()
        for name in map(os.path.normpath, names):
            found = {p for p in self.paths if f"{p}/".startswith(f"{name}/")}
            found |= {p for p in self.paths if self.unit(p).lower() == name.lower()}
            if not found:
                raise Problem(f"The bundled course has no assignment or file {name!r}.")
            paths |= found
        return paths

    def sort(self, path: str) -> None:
        ours, copied, theirs = (each.get(path) for each in (self.ours, self.copied, self.theirs))
        unit = self.unit(path)
        if ours == theirs or (copied == theirs and path not in self.take):
            return
        if ours == copied or path in self.take:
            self.changes[unit].append(path)
        elif path not in self.keep:
            self.conflicts.append(path)
            verb = "deleted" if not ours else "edited" if copied else "have your own"
            self.held.setdefault(unit, f"you {verb} {'it' if unit == path else path}")
        if unit in self.assignments and unit not in lessons_in(self.bundled):
            self.held[unit] = "the bundled course no longer has it"
        if any(self.unit(skipped) == unit for skipped in self.skip):
            self.held[unit] = "you skip it"

    @property
    def taken(self) -> dict[str, list[str]]:
        return {unit: paths for unit, paths in self.changes.items() if unit not in self.held}

    def result(self, without: str = "") -> Files:
        """The course after the update; or as it would be if one more unit were held."""
        changed = {path for unit, paths in self.taken.items() if unit != without for path in paths}
        files = {path: content for path, content in self.present.items() if path not in changed}
        return files | {path: self.bundled[path] for path in changed & self.bundled.keys()}

    def record(self) -> Digests:
        """What the course will be a copy of. A held file's change is offered again next time."""
        behind = {p for p in self.paths if self.unit(p) in self.held}
        behind -= {p for p in behind if self.ours.get(p) == self.theirs.get(p)}
        sources = {path: self.copied if path in behind else self.theirs for path in self.paths}
        return {path: source[path] for path, source in sources.items() if path in source}

    def is_chosen(self, unit: str) -> bool:
        return any(self.unit(path) == unit for path in self.take | self.keep)

    def changes_for(self, target: str) -> list[str]:
        """The units taken that an assignment or a demo uses, before the update or after."""
        used = used_by(target, self.present) | used_by(target, self.result())
        return [unit for unit, paths in self.taken.items() if used.keys() & paths]

    def hold_what_breaks(self, trial: Trial) -> None:
        """Holding one unit makes new mixtures of old and new, so this goes on until all work."""
        while any(self.mend(target, trial) for target in self.targets()):
            pass

    def targets(self) -> list[str]:
        files = self.result()
        demos = [
            path for path in files if path.startswith("demos/") and b"def demo(" in files[path]
        ]
        return [*sorted(lessons_in(files)), *sorted(demos)]

    def failure(self, target: str, files: Files, trial: Trial) -> str:
        """What is just as it is in the bundled course is known to work."""
        is_bundled = digests(used_by(target, files)) == digests(used_by(target, self.bundled))
        return "" if is_bundled else trial(target, files)

    def mend(self, target: str, trial: Trial) -> bool:
        """Holds as little as it can to keep the target working. False if there is no need."""
        units = self.changes_for(target)
        if not units or not (failure := self.failure(target, self.result(), trial)):
            return False
        if target in units:
            self.held[target] = f"it would not work with the files that stay: {failure}"
            return True
        if self.failure(target, self.present, trial) == failure:  # perhaps it is a draft
            self.broken[target] = failure
            return False
        enough = (u for u in units if not self.failure(target, self.result(without=u), trial))
        culprit = next(enough, None) if units[1:] else None
        for unit in [culprit] if culprit else units:
            self.held[unit] = f"{target} would not work with it: {failure}"
        return True
