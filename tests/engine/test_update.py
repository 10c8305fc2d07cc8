"""`update`, against a small bundled course that each test changes as a new release might."""

import io
import json
import shutil
import subprocess
import tarfile
from contextlib import redirect_stdout
from importlib.metadata import version

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st

from propgrade import cli
from propgrade.build.updating.copied import PARTS, copied_from, course_files, digests
from propgrade.build.updating.plan import Choices, UpdatePlan
from propgrade.build.updating.usage import used_by
from propgrade.model.errors import Problem
from propgrade.model.files import read_tree, write_file, write_tree
from tests.engine.harness import REPOSITORY

LESSON = "# Week\n\n```python\n# exercise: {0}\n```\n"
REFERENCE = 'def {0}(x):\n    """Twice x."""\n    return 2 * x\n'
GRADERS = '''\
from graders.shared import numbers
from propgrade.author import Exercise
from reference import {0} as reference

{0} = Exercise(reference.{0}, returns="y: int")


@{0}.law(points=2, given=numbers, cases=3)
def doubles({0}, x):
    """It doubles."""
    assert {0}(x) == x + x
'''
SHARED = """\
from hypothesis import strategies as st

numbers = st.fixed_dictionaries({"x": st.integers(1, 9)})
"""


def assignment(name):
    return {
        f"assignments/{name}.md": LESSON.format(name).encode(),
        f"reference/{name}.py": REFERENCE.format(name).encode(),
        f"graders/{name}.py": GRADERS.format(name).encode(),
    }


def edit(file, old="", new="# A note.\n"):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new) if old else text + new)


def run(*arguments):
    with redirect_stdout(io.StringIO()) as printed:
        typer.main.get_command(cli.app).main(list(map(str, arguments)), standalone_mode=False)
    return printed.getvalue()


@pytest.fixture
def bundled(tmp_path, monkeypatch):
    files = assignment("one") | assignment("two") | {f"{p}/__init__.py": b"" for p in PARTS}
    files |= {"graders/shared.py": SHARED.encode(), "assignments/one/data.bin": b"\0\1"}
    files["course.yml"] = b"seed: 1\nassignments: [one, two]\n"
    write_tree(root := tmp_path / "bundled", files)
    for command in "init", "update":
        monkeypatch.setattr(f"propgrade.cli.{command}.BUNDLED", root)
    return root


@pytest.fixture
def course(bundled, tmp_path, monkeypatch):
    run("init", tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    return tmp_path / "course"


@pytest.fixture
def all_builds(monkeypatch):
    monkeypatch.setattr("propgrade.cli.update.ScratchBuilds", lambda course: lambda *_: "")


def shelved(course):
    return set(read_tree(course / "superseded").values())


def test_untouched_files_follow_the_bundled_course_and_the_settings_stay(course, bundled):
    assert course_files(course) == course_files(bundled) and "up to date" in run("update")
    edit(course / "course.yml", "[one, two]", "[two, one]  # my order")
    before, old = (course / "course.yml").read_text(), course_files(course)
    lesson = course / "assignments/one.md"
    lesson.write_bytes(b"\xef\xbb\xbf" + lesson.read_bytes().replace(b"\n", b"\r\n"))
    edit(bundled / "assignments/one.md")
    (bundled / "assignments/one/data.bin").rename(bundled / "assignments/one.bin")
    write_tree(bundled, assignment("three") | {"course.yml": b"seed: 1\nassignments: [three]\n"})

    untouched = read_tree(course)
    assert "one: 1 replaced, 1 added, 1 removed" in run("update", "--dry-run")
    assert read_tree(course) == untouched
    assert "On offer: three" in run("update", "--yes")
    assert course_files(course) == course_files(bundled)
    assert (course / "course.yml").read_text() == before
    assert old["assignments/one/data.bin"] in shelved(course)
    assert not (course / "assignments/one").exists()
    after = read_tree(course)
    assert "up to date" in run("update", "--yes") and read_tree(course) == after


@pytest.mark.parametrize("choice", ["--take", "--keep"])
def test_an_edit_holds_its_whole_assignment_until_it_is_settled(
    course, bundled, all_builds, choice
):
    edit(course / "assignments/one.md", new="My words.\n")
    mine = course_files(course)
    for path in "assignments/one.md", "graders/one.py", "graders/two.py":
        edit(bundled / path)
    new = course_files(bundled)
    for _ in range(2):
        told = run("update", "--yes")
        assert "-My words.\n+# A note." in told and "one: you edited assignments/one.md" in told
        assert course_files(course) == mine | {"graders/two.py": new["graders/two.py"]}
    run("update", choice, "one", "--yes")
    kept = {"assignments/one.md": mine["assignments/one.md"]} if choice == "--keep" else {}
    assert course_files(course) == new | kept
    assert kept or mine["assignments/one.md"] in shelved(course)
    assert "up to date" in run("update")


def test_what_the_instructor_deleted_renamed_or_added_stays_so(course, bundled, all_builds):
    (course / "reference/one.py").rename(course / "reference/first.py")
    (course / "graders/two.py").unlink()
    write_tree(course, {"assignments/three.md": b"My own third week."})
    mine = course_files(course)
    edit(bundled / "reference/one.py")
    write_tree(bundled, assignment("three"))
    told = run("update", "--yes")
    assert course_files(course) == mine
    assert "you deleted reference/one.py" in told and "your own assignments/three.md" in told


def test_a_shared_change_waits_while_a_held_assignment_needs_the_old_file(course, bundled):
    """With real builds: `one` needs the old name, and the new `two` needs the new one."""
    edit(course / "graders/one.py")
    for path in "graders/shared.py", "graders/one.py", "graders/two.py":
        edit(bundled / path, "numbers", "samples")
    write_tree(bundled, {"demos/two.py": b"def demo():\n    return []\n"})
    mine = course_files(course)
    told = run("update", "--yes")
    assert "graders/shared.py: one would not work with it: graders/one.py" in told
    assert "two: it would not work with the files that stay" in told
    assert course_files(course) == mine | {"demos/two.py": b"def demo():\n    return []\n"}
    run("update", "--take", "./graders/one.py", "--yes")
    assert course_files(course) == course_files(bundled)


@pytest.mark.parametrize(("before", "is_held"), [("", True), ("a typo", True), ("fails", False)])
def test_the_instructors_own_assignment_holds_only_the_change_that_breaks_it(before, is_held):
    old = {"graders/shared.py": b"old", "graders/other.py": b"old"}
    own = {"assignments/own.md": b"", "graders/own.py": b"from graders import shared, other"}
    plan = UpdatePlan(old | own, digests(old), dict.fromkeys(old, b"new"), Choices())
    plan.hold_what_breaks(
        lambda _, files: before if b"old" in files["graders/shared.py"] else "fails"
    )
    assert ("graders/shared.py" in plan.held) == is_held and ("own" in plan.broken) != is_held
    assert ("graders/other.py" in plan.held) == (before == "a typo")


def test_it_says_how_graded_work_is_affected_and_asks(course, bundled, all_builds, monkeypatch):
    for name in "one", "two":
        write_tree(course, {f"submitted/ada/{name}/{name}.ipynb": b"{}"})
    edit(bundled / "graders/one.py", "points=2", "points=3")
    edit(bundled / "graders/shared.py", "1, 9", "1, 99")
    question = "from propgrade.author import Question\nwhy = Question('why', 4, 'Because.')\n"
    edit(bundled / "graders/two.py", new=question)
    before = read_tree(course)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    told = run("update").partition("Update the course?")[0]
    assert read_tree(course) == before
    assert "one goes from 2 points to 3" in told and "1 reweighted, 1 with new cases" in told
    assert "two: it adds why" in told and "two uses files that are updated" in told

    write_tree(course, {"cases/one/one.doubles.cases": b"the cases that were graded"})
    told = run("update", "--take", "two", "--skip", "one", "--yes")
    assert "why is new, for 4 points" in told and "one: you skip it" in told
    assert course_files(course) == course_files(bundled) | assignment("one")
    assert b"the cases that were graded" in shelved(course)


@pytest.mark.parametrize("writes", range(5))
def test_an_update_that_is_cut_short_is_finished_and_loses_nothing(
    course, bundled, monkeypatch, writes
):
    for path in assignment("one"):
        edit(bundled / path)
        edit(course / path, new="# Mine.\n")
    mine, allowed = {course_files(course)[p] for p in assignment("one")}, iter(range(writes))

    def write_or_die(path, content):
        if next(allowed, None) is None:
            raise SystemExit
        write_file(path, content)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("propgrade.build.updating.journal.write_file", write_or_die)
        run("update", "--take", "one", "--yes")
    if not writes:
        assert mine <= {*course_files(course).values()}
        return
    with pytest.raises(Problem, match="cut short"):
        run("build")
    edit(course / "reference/one.py", new="# Typed since.\n")
    mine.add((course / "reference/one.py").read_bytes())
    run("update")
    assert course_files(course) == course_files(bundled) and mine <= shelved(course)


def test_other_courses_and_bad_names_get_a_plain_message(course, tmp_path, monkeypatch):
    with pytest.raises(Problem, match="no assignment or file 'nine'"):
        run("update", "--take", "nine")
    with pytest.raises(Problem, match="only one of"):
        run("update", "--take", "one", "--skip", "one")
    (course / "copied.json").write_text(json.dumps({"version": "99.0", "files": {}}))
    with pytest.raises(Problem, match=r"from propgrade 99\.0"):
        run("update")
    (course / "copied.json").write_text("<<<<<<< HEAD")
    with pytest.raises(Problem, match="damaged"):
        run("update")
    (course / "copied.json").unlink()
    assert "up to date" in run("update")
    run("init", tmp_path / "tiny", "--empty")
    write_tree(tmp_path / "classic", {"nbgrader_config.py": b""})
    for folder in "tiny", "classic":
        monkeypatch.chdir(tmp_path / folder)
        with pytest.raises(Problem, match="not a copy of the bundled one"):
            run("update")


@pytest.mark.parametrize("commit", ["0a270d3", "270c4b4"])
def test_every_file_of_a_released_course_is_known_without_a_record(commit, tmp_path):
    command = ["git", "-C", REPOSITORY, "archive", commit, *PARTS]
    if not shutil.which("git") or (done := subprocess.run(command, capture_output=True)).returncode:
        pytest.skip("the repository's history is not here")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        present = digests({m.name: archive.extractfile(m).read() for m in archive if m.isfile()})
    edited = present | {"graders/lms/rule.py": "edited"}
    assert copied_from(tmp_path, edited, {}).files == present


def test_use_is_followed_through_every_kind_of_import_and_to_data():
    files = {
        "assignments/a.md": b"```python\nfrom assignments.support import (\n  b,\n)\n```",
        "assignments/support/b.py": b"from . import c\nopen('table.csv')",
        "assignments/support/c.py": b"import reference.d",
        "assignments/data/table.csv": b"",
        "reference/d.py": b"",
        "graders/a/__init__.py": b"from ..e import f\npicture = 'graders.a.g:draw'",
        "graders/a/g.py": b"",
        "graders/e.py": b"",
    }
    assert used_by("a", files | {"graders/h.py": b"", "assignments/i.csv": b""}) == files


PATHS = [*assignment("one"), *assignment("two"), "graders/shared.py"]
versions = st.dictionaries(st.sampled_from(PATHS), st.sampled_from([b"a", b"b", b"c"]))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(versions, versions, versions)
def test_any_plan_keeps_every_edit_and_leaves_nothing_for_a_second_run(present, copied, bundled):
    plan = UpdatePlan(present, digests(copied), bundled, Choices())
    result = plan.result()
    for path in PATHS:
        is_edited = present.get(path) != copied.get(path)
        assert result.get(path) in [present.get(path), *([] if is_edited else [bundled.get(path)])]
        if path in plan.conflicts:
            unit = [p for p in PATHS if plan.unit(p) == plan.unit(path)]
            assert all(result.get(p) == present.get(p) for p in unit)
    again = UpdatePlan(result, plan.record(), bundled, Choices())
    assert again.result() == result or again.assignments != plan.assignments


def test_the_version_is_the_installed_one():
    assert run("--version") == f"propgrade {version('propgrade')}\n"
