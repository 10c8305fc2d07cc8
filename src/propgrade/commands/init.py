"""`propgrade init`."""

import re
import secrets
import shutil
from pathlib import Path

from propgrade.errors import Problem
from propgrade.home import BUNDLED, STARTER

PARTS = ("assignments", "reference", "graders", "demos")
IGNORED = """\
__pycache__/
.hypothesis/
.ipynb_checkpoints/
.propgrade/
autograded/
cases/
feedback/
gradebook.db*
release/
report*.html
simulated/
source/
submitted/
superseded/
"""


def init(folder: Path, empty: bool) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Problem(f"{folder} already exists and is not empty. Choose a new folder.")
    model = STARTER if empty else BUNDLED
    for part in (part for part in PARTS if (model / part).is_dir()):
        shutil.copytree(model / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    settings = (model / "course.yml").read_text("utf-8")
    seeded = re.sub(r"(?m)^seed:.*", f"seed: {10**18 + secrets.randbelow(10**18)}", settings)
    (folder / "course.yml").write_text(seeded, "utf-8")
    (folder / ".gitignore").write_text(IGNORED)
