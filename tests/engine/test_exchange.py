"""nbgrader's exchange, and the settings that people add to nbgrader_config.py."""

import os
import shutil
import stat
from pathlib import Path

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeFetchFeedback, ExchangeSubmit
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from tests.engine.quick import work


@pytest.fixture(autouse=True)
def strict_umask():
    before = os.umask(0o027)
    yield
    os.umask(before)


def configure(quick, *lines):
    quick.run("build")
    quick.append("nbgrader_config.py", "".join(f"c.{line}\n" for line in lines))


def as_student(action, config, student, assignment="one"):
    config = config.copy()
    config.Exchange.cache = str(Path("homes", student, "cache").resolve())
    config.Exchange.assignment_dir = str(Path("homes", student).resolve())
    directory = CourseDirectory(config=config, assignment_id=assignment, student_id=student)
    api = NbGraderAPI(directory, config=config)
    action(coursedir=directory, authenticator=api.authenticator, config=config).start()


def test_the_exchange_releases_current_readable_pages_to_all_who_can_have_one(quick):
    configure(quick, f"Exchange.root = {str(quick.root / 'exchange')!r}")
    quick.append("nbgrader_config.py", "c.Exchange.timezone = 'America/Chicago'\n")
    config = PyFileConfigLoader(str(quick.root / "nbgrader_config.py")).load_config()
    for folder in "inbound", "outbound/one":
        Path("exchange/quick", folder).mkdir(parents=True)
    names = {"ada": "one.ipynb", "big": "one.ipynb", "held": "one.ipynb", "zoe": "one (1).ipynb"}
    for student, name in names.items():
        Path("homes", student, "one").mkdir(parents=True)
        Path("homes", student, "one", name).write_text(work(4, "Because."))
        as_student(ExchangeSubmit, config, student)
    api = NbGraderAPI(CourseDirectory(config=config), config=config)
    assert api.collect("one")["success"]
    with (quick.folder("big") / "data").open("wb") as file:
        file.truncate(300 * 2**20)
    quick.hand_in("by_email")
    quick.run("grade")
    assert quick.rows()["ada"]["late_penalty"] == "4"  # stamped CST or CDT, years late
    quick.assignments["one"]["due"] = "2999-01-01"
    quick.run("build")
    refused = api.release_feedback("one")
    assert not refused["success"] and "ada: until 2999" in refused["log"]
    assert not list(Path("exchange").rglob("*.html"))
    del quick.assignments["one"]["due"]
    quick.run("build")
    quick.mark_by_hand("ada", "why", 1)
    quick.sql(
        "UPDATE submitted_notebook SET flagged = 1 WHERE assignment_id IN "
        "(SELECT id FROM submitted_assignment WHERE student_id = 'held')"
    )

    released = api.release_feedback("one")
    assert released["success"] and "  held: " in released["log"]
    assert {page.stat().st_mode & 0o777 for page in Path("exchange").rglob("*.html")} == {0o644}
    for student in names:
        as_student(ExchangeFetchFeedback, config, student)
    pages = {page.parts[1]: page.read_text() for page in Path("homes").rglob("*.html")}
    assert pages.keys() == {"ada", "big", "zoe"}
    assert "5 / 6" in pages["ada"] and "Not graded" in pages["big"] and "4 / 6" in pages["zoe"]


def test_nbgraders_own_release_reaches_a_student_who_renamed_their_notebook(quick):
    quick.run("build")
    config = Config({"Exchange": {"root": str(quick.root / "exchange")}})
    config.CourseDirectory.course_id, config.CourseDirectory.root = "quick", str(quick.root)
    for folder in "exchange/quick/inbound", "exchange/quick/outbound/one", "homes/zoe/one":
        Path(folder).mkdir(parents=True)
    Path("homes/zoe/one/mine.ipynb").write_text(work(3))
    as_student(ExchangeSubmit, config, "zoe")
    api = NbGraderAPI(CourseDirectory(config=config), config=config)
    assert api.collect("one")["success"]
    quick.run("grade")
    Path("course.yml").unlink()
    Path("nbgrader_config.py").write_text("")
    shutil.rmtree("feedback")
    quick.shell("propgrade", "feedback")
    assert api.release_feedback("one")["success"]
    as_student(ExchangeFetchFeedback, config, "zoe")
    assert [page.name for page in Path("homes").rglob("*.html")] == ["mine.html"]


def test_added_settings_are_honoured(quick):
    configure(
        quick,
        "CourseDirectory.db_url = 'sqlite:///marks.db'",
        "CourseDirectory.student_id_exclude = 'ta,ta2'",
        "CourseDirectory.feedback_directory = 'pages'",
    )
    Path("gradebook.db").rename("marks.db")
    quick.hand_in("ada")
    quick.hand_in("ta")
    quick.run("grade")
    assert quick.grades() == {"ada": 4} and os.listdir("pages") == ["ada"]
    assert not Path("gradebook.db").exists()
    assert "belongs to the course" in quick.run("export", "-o", "marks.db", fails=True)


def test_a_new_db_url_leaves_no_marks_behind(quick):
    quick.hand_in("ada")
    quick.run("grade")
    configure(quick, "CourseDirectory.db_url = 'sqlite:///marks.db'")
    assert "gradebook.db holds marks" in quick.run("grade", fails=True)


@pytest.mark.parametrize(
    "line", ["LateSubmissionPlugin.penalty_method = 'zero'", "Execute.timeout = 5"]
)
def test_a_setting_that_would_be_ignored_is_refused_by_name(quick, line):
    configure(quick, line)
    assert f"c.{line.split()[0]} cannot be honoured" in quick.run("grade", fails=True)


def test_groupshared_opens_old_and_new_files_to_the_group(quick):
    quick.collect({"ada/one.ipynb": work()})
    quick.run("grade")
    configure(quick, "CourseDirectory.groupshared = True")
    quick.collect({"bob/one.ipynb": work()})
    quick.run("grade")
    tops = ["gradebook.db", ".propgrade", "submitted", "autograded", "feedback"]
    for path in [path for top in map(Path, tops) for path in (top, *top.rglob("*"))]:
        assert path.stat().st_mode & stat.S_IWGRP and not path.stat().st_mode & stat.S_IWOTH, path


def test_an_earlier_versions_configuration_gains_the_new_line(quick):
    configure(quick, "Exchange.timezone = 'UTC'")
    whole = Path("nbgrader_config.py").read_text()
    lines = [line for line in whole.splitlines(True) if "ReleaseFeedback" not in line]
    Path("nbgrader_config.py").write_text("".join(lines))
    quick.run("build")
    assert Path("nbgrader_config.py").read_text() == whole
