"""Runs a command in a fork of a process that has already imported the slow libraries.

Importing them takes most of a short command's time. Nothing of propgrade's is imported ahead, so
each command still loads, and starts with, what it would in a shell.
"""

import gc
import importlib
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile

# Not Matplotlib, which reads its backend from the environment as it loads.
LIBRARIES = """hypothesis.extra.numpy jinja2 jupytext libcst math_core mistune msgspec
    nbgrader.apps numpy.random psutil pydantic.main rich.progress rich.table
    sqlalchemy.dialects.sqlite typer yaml"""
IDLE = []  # servers; each runs one command at a time, and ends when its input does


def run(command, folder, environment, cores, seconds):
    """The exit status and the output. `command` starts with the path of a Python script."""
    try:
        server = IDLE.pop()
    except IndexError:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        server = subprocess.Popen([sys.executable, "-P", __file__], text=True, **pipes)
    os.umask(mask := os.umask(0o022))
    with tempfile.NamedTemporaryFile("r") as output:
        order = command, folder, environment, cores, mask, seconds, output.name
        print(json.dumps(order, default=str), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        IDLE.append(server)
        return status, output.read()


def serve():
    gc.disable()
    for library in LIBRARIES.split():
        importlib.import_module(library)
    gc.freeze()  # or each fork's collector would copy every page
    gc.enable()
    for order in sys.stdin:
        if not (child := os.fork()):
            become(*json.loads(order))
            sys.exit()
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


def become(command, folder, environment, cores, mask, seconds, output):
    with open(os.devnull) as nothing, open(output, "a") as file:
        for standard, stream in enumerate([nothing, file, file]):
            os.dup2(stream.fileno(), standard)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.sched_setaffinity(0, cores)
    os.umask(mask)
    signal.alarm(seconds)
    sys.argv[:], tempfile.tempdir = command, None
    runpy.run_path(command[0], run_name="__main__")


if __name__ == "__main__":
    serve()
