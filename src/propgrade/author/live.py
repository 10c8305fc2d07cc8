"""Lets `pytest graders/` run every property against the reference, with live Hypothesis."""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from hypothesis import given, reject, settings

from propgrade.author.exercise import PLAIN_RUN, Exercise, Law, declared_in
from propgrade.kit.trial import Case, Discard, attempt, explain


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.suffix == ".py" and file_path.stem not in ("__init__", "conftest"):
        return GraderFile.from_parent(parent, path=file_path)
    return None


class GraderFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        root = next(folder for folder in self.path.parents if folder.name == "graders").parent
        sys.path.insert(0, str(root))
        module = importlib.import_module(
            ".".join(self.path.relative_to(root).with_suffix("").parts)
        )
        for exercise in declared_in(vars(module), Exercise).values():
            if exercise.place.file == self.path:
                for law in exercise.laws:
                    item = LawItem.from_parent(self, name=f"{exercise.name}.{law.name}")
                    item.exercise, item.law = exercise, law
                    yield item


class LawItem(pytest.Item):
    exercise: Exercise
    law: Law

    def runtest(self) -> None:
        law, subject = self.law, self.exercise.model()

        def holds(case: Case) -> None:
            try:
                failure = attempt(law.function, subject, case)
            except Discard:
                reject()
            if failure:
                raise AssertionError("\n".join(line for _, line in explain(subject, failure)))

        for case in law.examples or ([] if law.given is not None else [{}]):
            holds(case)
        if law.given is not None:
            settings(PLAIN_RUN, max_examples=law.cases)(given(law.given)(holds))()

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.law.place.file, self.law.place.line - 1, self.name
