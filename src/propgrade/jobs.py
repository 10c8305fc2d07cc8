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

from propgrade.bundle.contents import Bundle, ClassicBundle
from propgrade.bundle.notebooks import notebook_cell
from propgrade.bundle.store import engine_digest
from propgrade.classic.grading import examine_plain
from propgrade.errors import Problem, Ungradable
from propgrade.files import write_tree
from propgrade.grading.examiner import Examiner
from propgrade.grading.report import Report
from propgrade.sandbox.policy import Policy
from propgrade.submission.files import Submission
from propgrade.submission.notebook import Cell
from propgrade.submission.outputs import Output
from propgrade.workers import shared_server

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
def examiner_for(task: Task) -> Examiner | ClassicBundle:
    content = (task.root / ".propgrade" / f"{task.assignment}.bundle").read_bytes()
    bundle: Bundle | ClassicBundle = msgspec.msgpack.decode(content, type=Bundle | ClassicBundle)
    return Examiner(task.root, bundle) if isinstance(bundle, Bundle) else bundle


def grade_submission(task: Task, submission: Submission) -> tuple[str, Report]:
    shared_server(task.policy, prove=False)
    examiner, server = examiner_for(task), shared_server(task.policy)
    try:
        if isinstance(examiner, ClassicBundle):
            scripts = examine_plain(server, examiner, submission)
            graded = graded_plain(examiner, scripts, submission.files)
        else:
            result, script = examiner.examine(server, submission)
            graded = graded_script(examiner.bundle, result, script, submission.files)
        msgspec.json.encode(graded)  # what cannot be stored fails here, not in the writer
    except Ungradable as cause:
        graded = Report(ungradable=str(cause))
    except Exception as error:
        is_the_machine = isinstance(error, OSError) and error.errno != errno.ENAMETOOLONG
        if is_the_machine or isinstance(error, Problem):
            raise
        graded = Report(ungradable=f"propgrade itself failed on it: {error!a:.200}.")
    return submission.student, graded


def bundle_files(root: Path, bundle: Bundle | ClassicBundle) -> dict[str, bytes]:
    """All that another machine needs to grade an assignment. It holds the solutions."""
    sources = bundle.sources if isinstance(bundle, Bundle) else []
    files = {name: (root / name).read_bytes() for name in sources}
    return files | {f".propgrade/{bundle.assignment}.bundle": msgspec.msgpack.encode(bundle)}


def pack(files: dict[str, bytes]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(files))


def unpack(packed: bytes) -> dict[str, bytes]:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=dict[str, bytes])


def grade_remotely(
    files: dict[str, bytes], engine: str, task: Task, submission: Submission
) -> tuple[str, Report]:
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


def shown(line, meta):
    outputs = [
        Output("picture", picture=c)
        if k == "png"
        else Output(k if k in ("stdout", "stderr", "error") else "text", c)
        for k, c in line.outputs
    ]
    return Cell(
        line.kind, line.source, "", meta.get("grade_id", ""), line.attachments, outputs, meta
    )


def graded_script(bundle, report, script, files):
    metas = [
        notebook_cell(x.released)["metadata"].get("nbgrader", {}) if x.released else {}
        for x in script.lines
    ]
    report.notebooks[bundle.assignment] = list(map(shown, script.lines, metas))
    scores = {f"{m.exercise}-tests": None if m.fault else m.score for m in report.exercises}
    scores |= dict.fromkeys(script.blank, 0.0)
    report.scores[bundle.assignment] = scores
    return report


def graded_plain(bundle, scripts, files):
    report = Report()
    for notebook, script in scripts.items():
        if script is None:
            report.scores[notebook] = dict.fromkeys(bundle.released[notebook], 0.0)
            report.notes.append(f"{notebook}.ipynb was not handed in.")
            report.attention.append(report.notes[-1])
            continue
        metas = [
            script.known[x]["metadata"]["nbgrader"] if x in script.known else {}
            for x in script.lines
        ]
        report.notebooks[notebook] = list(map(shown, script.lines, metas))
        report.scores[notebook] = script.scores
    return report
