"""The process that grades submissions, the same locally, on a cluster and in Gradescope."""

import errno
import gc
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import msgspec

from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.model.bundle.contents import Bundle, ClassicBundle
from propgrade.model.bundle.store import engine_digest
from propgrade.model.errors import Problem, Ungradable
from propgrade.model.policy import Policy
from propgrade.model.report import Report
from propgrade.model.submission.files import Submission


class Worker(ExitStack):
    """Keeps one bundle open, with its fork server, until it is given another."""

    def __init__(self) -> None:
        super().__init__()
        self.key: object = None
        self.lock = threading.Lock()  # a cluster's worker may have several threads

    def open(self, bundle: Bundle | ClassicBundle, policy: Policy, preloads: bool = True) -> None:
        """Loading the bundle's libraries ahead pays for a class, but not for one student."""
        if self.key == (bundle.digest, policy) and self.server.process.poll() is None:
            return
        self.close()
        gc.unfreeze()
        self.key, os.environ["MPLBACKEND"] = None, "agg"
        libraries = bundle.libraries if preloads or isinstance(bundle, ClassicBundle) else []
        self.server: ForkServer = self.enter_context(ForkServer(policy, libraries))
        # The server loads its libraries while this process loads its own.
        from propgrade.grading.sandbox.proof import prove_confinement

        self.function: Callable[[Submission], Report]
        if isinstance(bundle, Bundle):
            from propgrade.grading.grade import OpenBundle, grade
            from propgrade.grading.practice import grade_practice

            opened = self.enter_context(OpenBundle(bundle, self.server, preloads))
            self.function = partial(grade_practice if bundle.is_practice else grade, opened)
        else:
            from propgrade.grading.test_cells.classic import grade_test_cells

            self.function = partial(grade_test_cells, bundle, self.server)
        prove_confinement(self.server)
        self.key = bundle.digest, policy
        gc.freeze()  # or the collector would go through the libraries and cases again and again
        gc.set_threshold(20_000)

    def grade(self, submission: Submission) -> Report:
        try:
            report = self.function(submission)
            msgspec.msgpack.encode(report)  # what cannot be stored fails here, not in the writer
        except Ungradable as cause:
            return Report(ungradable=str(cause))
        except MemoryError:
            raise Problem("The grader ran out of memory. Earlier marks are untouched.") from None
        except Exception as error:
            is_the_machine = isinstance(error, OSError) and error.errno != errno.ENAMETOOLONG
            if is_the_machine or isinstance(error, Problem):
                raise
            return Report(
                ungradable=f"propgrade itself failed on it: {error!a:.200}.", is_engine_failure=True
            )
        return report


@dataclass
class Task:
    bundle: Bundle | ClassicBundle
    policy: Policy
    engine: str
    preloads: bool


WORKER = Worker()  # this process's; a process that forks workers never opens its own


def open_bundle(task: Task) -> None:
    if task.engine != engine_digest():
        raise Problem("A worker has another version of propgrade. Install the same everywhere.")
    WORKER.open(task.bundle, task.policy, task.preloads)


def grade_submission(task: Task, submission: Submission) -> tuple[str, Report]:
    with WORKER.lock:
        open_bundle(task)
        return submission.student, WORKER.grade(submission)
