"""`propgrade init`."""

import re
import secrets
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfoNotFoundError

from typer import Argument, Option
from tzlocal import get_localzone_name

from propgrade.build.updating.copied import RECORD, Copied, course_files, digests
from propgrade.model.errors import Problem
from propgrade.model.files import write_tree
from propgrade.model.home import BUNDLED, STARTER

IGNORED = """\
/*.csv
/*.zip
__pycache__/
.hypothesis/
.ipynb_checkpoints/
.propgrade/
autograded/
cases/
demo-*/
feedback/
gradebook.db*
practice/
release/
report*.html
simulated/
solutions/
source/
submitted/
superseded/
"""


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder for the course.")],
    empty: Annotated[
        bool, Option("--empty", help="Make a tiny course, for your own assignments.")
    ] = False,
) -> None:
    copy_course(folder, empty)
    print(f"The course is in {folder}. Go there and run `propgrade build`.")


def copy_course(folder: Path, empty: bool) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Problem(f"{folder} already exists and is not empty. Choose a new folder.")
    model = STARTER if empty else BUNDLED
    write_tree(folder, files := course_files(model))
    if not empty:
        (folder / RECORD).write_bytes(Copied.now(digests(files)).as_json())
    settings = (model / "course.yml").read_text("utf-8")
    settings = re.sub(r"(?m)^seed:.*", f"seed: {10**18 + secrets.randbelow(10**18)}", settings)
    if not (zone := local_zone()).endswith("UTC"):
        settings = re.sub(r"(?m)^(# )?timezone:.*", f"timezone: {zone}", settings)
    (folder / "course.yml").write_text(settings, "utf-8")
    (folder / ".gitignore").write_text(IGNORED)


def local_zone() -> str:
    """People type dates by their own clock."""
    try:
        return get_localzone_name() or "UTC"
    except ZoneInfoNotFoundError:  # the machine's settings contradict each other
        return "UTC"
