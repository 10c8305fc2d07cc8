"""`propgrade mark --formgrader`: nbgrader's formgrader, on this course."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

from propgrade.cli.feedback import feedback
from propgrade.lms.systems.canvas_api import TOKEN
from propgrade.model.course.classic import ClassicCourse
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem


def open_formgrader(course: Course, options: list[str]) -> None:
    if not isinstance(course, ClassicCourse) and not (course.root / "nbgrader_config.py").exists():
        raise Problem("There is nothing to mark yet. Build and grade first.")
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    command = [sys.executable, "-m", "jupyterlab", "--LabApp.default_url=/formgrader", *options]
    # A marker may run a student's notebook there.
    environment = {name: value for name, value in os.environ.items() if name != TOKEN}
    with subprocess.Popen(command, env=environment | {"PATH": path}) as server:
        while server.poll() is None:
            with contextlib.suppress(KeyboardInterrupt):  # Jupyter gets it too, and asks
                server.wait()
    if server.returncode > 0:
        raise Problem("JupyterLab could not start; its message is above.")
    feedback()
