"""`propgrade gradescope`: packs an assignment, the engine and two scripts as an autograder."""

import importlib.metadata
import re
import zipfile
from pathlib import Path

import msgspec

from propgrade.cli.arguments import Id, OptionalOutput, here
from propgrade.cli.building import practice_bundle, up_to_date
from propgrade.kit.imports import modules_imported
from propgrade.kit.syntax import plain_statements
from propgrade.model.bundle import store
from propgrade.model.bundle.contents import Bundle
from propgrade.model.course.outputs import ZIPS, check_output
from propgrade.model.home import BUNDLED, ENGINE, STARTER
from propgrade.model.terminal import say
from propgrade.pages.autograder import PackedPractice

# What `pages/autograder.py` and the sandbox import, and SciPy for students. A test keeps it true.
NEEDED = {
    *("hypothesis", "ipython", "jinja2", "jupyter-core", "libcst", "markupsafe", "matplotlib"),
    *("numpy", "psutil", "py-landlock", "pydantic", "pyseccomp", "python-dateutil", "pyyaml"),
    *("math-core", "mistune", "msgspec", "nh3", "scipy", "traitlets"),
}
PREAMBLE = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
[ -d source ] || cd ..
"""
SETUP = """\
suits() { "$1" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }
for python in /usr/bin/python3 /usr/bin/python3.11 python3; do suits $python && break; done
if ! suits $python; then
    apt-get update
    apt-get install -y libseccomp2 python3-venv
    suits python3 || { apt-get install -y python3.11 python3.11-venv; python=python3.11; }
fi
umask 022
$python -m venv venv
venv/bin/pip install -r source/requirements.txt
"""
RUN = """\
PYTHONPATH=source/engine exec venv/bin/python -P -m propgrade.pages.autograder "$PWD" {}
"""


def gradescope(assignment: Id, output: OptionalOutput = None) -> None:
    course, output = here(), output or Path(f"{assignment}-gradescope.zip")
    check_output(course, output, ZIPS)
    with course.locked():
        (bundle,) = up_to_date(course, course.chosen([assignment]))
    files = {"bundle": store.pack(bundle)}
    if (practice := course.practice(bundle.assignment)).is_on:
        packed = PackedPractice(
            practice_bundle(course, bundle), practice.model_dump(), course.settings.timezone
        )
        files["practice"] = msgspec.msgpack.encode(packed)
    for file in sorted([*ENGINE.rglob("*.py"), *ENGINE.glob("pages/templates/*")]):
        if not (
            file.is_relative_to(STARTER)
            or (BUNDLED.parent == ENGINE and file.is_relative_to(BUNDLED))
        ):
            files[f"engine/{file.relative_to(ENGINE.parent)}"] = file.read_bytes()
    files["requirements.txt"] = "\n".join([*engine_needs(), *course_needs(bundle), ""]).encode()
    total = sum(cell.points for cell in bundle.counted_cells)
    scale = (course.assignment(bundle.assignment).points or total) / (total or 1)
    scripts = {"setup.sh": PREAMBLE + SETUP, "run_autograder": PREAMBLE + RUN.format(scale)}
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in (
            files | {name: text.encode() for name, text in scripts.items()}
        ).items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    automatic = scale * sum(cell.points for cell in bundle.counted_cells if cell.role == "tests")
    say(f"Upload {output} as the autograder, worth {automatic:g} points. It holds the solutions.")


def engine_needs() -> list[str]:
    """With the versions that propgrade itself asks for."""
    requirements = importlib.metadata.requires("propgrade") or []
    return [line for line in requirements if re.split(r"[^\w-]", line)[0] in NEEDED]


def course_needs(bundle: Bundle) -> list[str]:
    """The packages behind the course's `libraries`, and behind whatever its own code imports."""
    sources = [c.decode("utf-8-sig") for name, c in bundle.files.items() if name.endswith(".py")]
    sources += [cell.in_master for cell in bundle.cells if cell.kind == "code"]
    sources += [test.source for each in bundle.test_cells.values() for test in each.tests]
    statements = (statement for source in sources for statement in plain_statements(source))
    modules = {*bundle.libraries, *(name for s in statements for name in modules_imported(s))}
    provided = importlib.metadata.packages_distributions()
    packages = {p for module in modules for p in provided.get(module.partition(".")[0], [])}
    return sorted(packages - {"propgrade", "pytest"})
