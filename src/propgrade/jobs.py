"""The job that grades one submission, the same in a local worker and on a cluster."""

import errno
import os
import tempfile
import threading
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from propgrade.build.staleness import engine_digest
from propgrade.confine.policy import Policy
from propgrade.course.plan import PlainPlan, Plan
from propgrade.errors import Problem, Ungradable
from propgrade.files import write_tree
from propgrade.judge.examiner import Examiner
from propgrade.judge.plain import examine_plain
from propgrade.judge.results import Graded, Result
from propgrade.judge.submission import Submission
from propgrade.record.autograded import graded_plain, graded_script
from propgrade.workers import shared_nursery

ONE_AT_A_TIME = threading.Lock()  # a cluster's worker may have several threads
UNPACKED: dict[str, tempfile.TemporaryDirectory[str]] = {}


@dataclass(frozen=True)
class Task:
    """Which assignment to grade, and how."""

    root: Path
    assignment: str
    digest: str
    policy: Policy


@lru_cache(maxsize=2)
def examiner_for(task: Task) -> Examiner | PlainPlan:
    content = (task.root / ".propgrade" / f"{task.assignment}.plan").read_bytes()
    plan: Plan | PlainPlan = msgspec.msgpack.decode(content, type=Plan | PlainPlan)
    return Examiner(task.root, plan) if isinstance(plan, Plan) else plan


def grade_submission(task: Task, submission: Submission) -> tuple[str, Graded]:
    shared_nursery(task.policy, prove=False)
    examiner, nursery = examiner_for(task), shared_nursery(task.policy)
    try:
        if isinstance(examiner, PlainPlan):
            scripts = examine_plain(nursery, examiner, submission)
            graded = graded_plain(examiner, scripts, submission.files)
        else:
            result, script = examiner.examine(nursery, submission)
            graded = graded_script(examiner.plan, result, script, submission.files)
        msgspec.json.encode(graded.result)  # what cannot be stored fails here, not in the writer
    except Ungradable as cause:
        graded = Graded(Result(ungradable=str(cause)))
    except Exception as error:
        is_the_machine = isinstance(error, OSError) and error.errno != errno.ENAMETOOLONG
        if is_the_machine or isinstance(error, Problem):
            raise
        graded = Graded(Result(ungradable=f"propgrade itself failed on it: {error!a:.200}."))
    return submission.student, graded


def bundle(root: Path, plan: Plan | PlainPlan) -> dict[str, bytes]:
    """All that another machine needs to grade an assignment. It holds the solutions."""
    sources = plan.sources if isinstance(plan, Plan) else []
    files = {name: (root / name).read_bytes() for name in sources}
    return files | {f".propgrade/{plan.assignment}.plan": msgspec.msgpack.encode(plan)}


def pack(files: dict[str, bytes]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(files))


def unpack(packed: bytes) -> dict[str, bytes]:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=dict[str, bytes])


def grade_remotely(
    files: dict[str, bytes], engine: str, task: Task, submission: Submission
) -> tuple[str, Graded]:
    if engine != engine_digest():
        raise Problem("A worker has another version of propgrade. Install the same everywhere.")
    os.environ["MPLBACKEND"] = "agg"
    with ONE_AT_A_TIME:
        if task.digest not in UNPACKED:
            folder = tempfile.TemporaryDirectory(prefix="propgrade-")
            write_tree(Path(folder.name), files)
            UNPACKED[task.digest] = folder
        root = Path(UNPACKED[task.digest].name)
        return grade_submission(Task(root, task.assignment, task.digest, task.policy), submission)
