"""`propgrade gradescope`: packs an assignment, the engine and two scripts as an autograder."""

import importlib.metadata
import re
import zipfile
from pathlib import Path

from propgrade.commands.build import up_to_date
from propgrade.course.folders import Course
from propgrade.home import BUNDLED, ENGINE, STARTER
from propgrade.jobs import bundle_files
from propgrade.terminal import say

NOT_NEEDED = r"(copydetect|jupytext|nbgrader|pytest|rich|sqlalchemy|typer)\b|.*extra =="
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
PYTHONPATH=source/engine exec venv/bin/python -P -m propgrade.commands.run_autograder "$PWD"
"""


def pack(course: Course, assignment: str, output: Path) -> None:
    with course.locked():
        (bundle,) = up_to_date(course, course.chosen([assignment]))
    files = {
        f"course/{name}": content for name, content in bundle_files(course.root, bundle).items()
    }
    for file in sorted([*ENGINE.rglob("*.py"), *ENGINE.glob("views/templates/*")]):
        if not (
            file.is_relative_to(STARTER)
            or (BUNDLED.parent == ENGINE and file.is_relative_to(BUNDLED))
        ):
            files[f"engine/{file.relative_to(ENGINE.parent)}"] = file.read_bytes()
    needs = [
        r for r in importlib.metadata.requires("propgrade") or [] if not re.match(NOT_NEEDED, r)
    ]
    files["requirements.txt"] = "\n".join([*needs, ""]).encode()
    scripts = {"setup.sh": PREAMBLE + SETUP, "run_autograder": PREAMBLE + RUN}
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in (
            files | {name: text.encode() for name, text in scripts.items()}
        ).items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    say(f"Upload {output} as the autograder. It holds the solutions.")
