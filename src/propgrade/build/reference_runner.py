"""Tries the author's own answers across the boundary, where a hang can be stopped."""

import ast
from collections.abc import Mapping

from propgrade.author.exercise import Exercise, KnownAnswer
from propgrade.grading.remote import RemoteFunction
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.session import Session, Step, Workspace
from propgrade.grading.stand_ins import model_session
from propgrade.kit.imports import modules_imported


class ReferenceRunner(Session):
    """A process that holds the model solutions, of which one at a time is replaced."""

    def __init__(
        self, server: ForkServer, solutions: Mapping[str, str], data: Mapping[str, bytes]
    ) -> None:
        model = model_session(server, solutions.values(), data)
        super().__init__(model.workspace, model.steps)
        self.solutions, self.replaced = solutions, ""
        self.sources: dict[tuple[str, int], str] = {}

    def source(self, exercise: Exercise, answer: KnownAnswer | None = None) -> str:
        """As `exercise.source`, which is slow, and which each part of the build asks for."""
        if (key := (exercise.name, id(answer))) not in self.sources:
            self.sources[key] = exercise.source(answer)
        return self.sources[key]

    def load(self, exercise: Exercise, source: str, budget: float) -> RemoteFunction:
        name, workspace = exercise.name, self.workspace
        restored = self.solutions.get(self.replaced, "") if self.replaced != name else ""
        self.replaced, self.workspace = name, Workspace(workspace.server, workspace.files)
        del self.steps[1:]
        self.notes.clear()
        imports = list(modules_imported(ast.parse(source)))
        self.run(Step(f"{restored}\n\n{source}", imports=imports))
        return RemoteFunction(self, exercise, budget)
