"""`propgrade demo`."""

import argparse
import inspect
from pathlib import Path

import matplotlib.pyplot as plt

from propgrade.author.loading import import_afresh
from propgrade.course.folders import Course
from propgrade.demo import has_screen, present, save
from propgrade.errors import Problem
from propgrade.terminal import say


def demo(course: Course, assignment: str, out: Path | None, arguments: list[str]) -> None:
    (assignment,) = course.chosen([assignment])
    function = import_afresh(course.root, f"demos.{assignment}").demo
    parser = argparse.ArgumentParser(f"propgrade demo {assignment}", add_help=False)
    for name, parameter in inspect.signature(function).parameters.items():
        option = "--" + name.replace("_", "-")
        parser.add_argument(option, type=type(parameter.default), default=parameter.default)
    values = vars(parser.parse_args(arguments))
    say(inspect.getdoc(function))
    say(" ".join(["Options:", *(f"--{k.replace('_', '-')} {v}" for k, v in values.items())]))
    if out is None and not has_screen():
        out = Path(f"demo-{assignment}")
        say("There is no screen, so the slides go to files.")
    if out:
        plt.switch_backend("agg")
    try:
        slides = list(function(**values))
    except ValueError as error:
        raise Problem(f"The demo cannot run with those options: {error}") from None
    if out:
        say("\n".join(map(str, save(slides, out))))
    else:
        present(slides)
