from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from propgrade.model.course.settings import LatePolicy, read_settings
from propgrade.model.course.times import as_utc, parse_time
from propgrade.model.errors import Problem
from tests.engine.harness import Classroom

GOOD = "seed: 1\nassignments:\n  - id: lms\n    due: 2027-03-14\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "course.yml").write_text(text, encoding)
    return read_settings(tmp_path / "course.yml")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (GOOD + "timzone: UTC", "did you mean `timezone`"),
        (GOOD + "timezone: Mars/Olympus", "timezone: Mars/Olympus is not a time zone"),
        (GOOD + "    points: -1", r"assignments\[0\].points: it should be greater than 0"),
        (GOOD.replace("2027-03-14", "03/04/2027"), r"assignments\[0\].due: .* two ways"),
        (GOOD.replace("2027-03-14", "March 14"), "incomplete"),
        (GOOD.replace("2027-03-14", "2027-03-14 23:59 XYZ"), "cannot read the date"),
        (GOOD.replace("seed: 1\n", ""), "seed: missing"),
        (GOOD + "  - lms", "lists lms twice"),
        (GOOD + "seed: 2", "line 5: `seed` is given twice"),
        (GOOD.replace("id: lms", "id: ../lms"), "use letters"),
        (GOOD + "\tlate: 3", "line 5"),
        (GOOD + "    groups: [ada, bob]", "two students or more"),
        (GOOD + "    late: {grace_days: 2}", "for the whole term"),
        ("", "key: value"),
    ],
)
def test_an_error_names_the_key_and_the_fix(tmp_path, text, words):
    with pytest.raises(Problem, match=words):
        read(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_as_people_type_them(tmp_path, encoding):
    text = GOOD + "    extensions: {007: 2027-03-15}\nTimezone: europe/berlin\n"
    settings = read(tmp_path, text + "late: {Percent per day: 10%}", encoding)
    assert (settings.timezone, settings.late.percent_per_day) == ("Europe/Berlin", 10)
    assert list(settings.assignments[0].extensions) == ["007"]


@pytest.mark.parametrize(
    "text",
    [
        *("2027-07-14 23:00", "14.07.2027 23:00", "July 14, 2027 11pm", "2027-07-14T21:00:00Z"),
        *("2027-07-14 23:00 UTC+2", "2027-07-14 17:00 America/New_York", "2027/07/14 23:00 +02:00"),
        *("2027-07-14 23:00:00.000000 CEST", "2027-07-14 17:00 EDT", "2027-07-14 2:00 pm pdt"),
        *("2027-07-15 06:00 JST", "2027-07-14 18:00:00.000000 -03"),
    ],
)
def test_one_moment_in_many_spellings(text):
    assert parse_time(text, ZoneInfo("Europe/Berlin")) == datetime(2027, 7, 14, 21)


def test_an_abbreviation_of_several_zones_needs_one_nearby():
    text, utc = "2027-01-02 12:00:00.000000 CST", ZoneInfo("UTC")
    assert parse_time(text, utc, ZoneInfo("Asia/Shanghai")) == datetime(2027, 1, 2, 4)
    assert parse_time(text, ZoneInfo("America/Chicago")) == datetime(2027, 1, 2, 18)
    with pytest.raises(ValueError, match="several time zones"):
        parse_time(text, utc)


@pytest.mark.parametrize(
    "text", ["2027-01-02-13-00-00", "2027-01-02 13", "2 Jan 2027 1300", '"2027-01-02 13:00 utc"']
)
def test_a_clock_is_never_filled_up_to_the_end_of_the_day(text):
    assert parse_time(text, ZoneInfo("UTC")) == datetime(2027, 1, 2, 13)


def test_a_bare_date_is_the_end_of_that_day():
    assert parse_time("2027-01-02", ZoneInfo("UTC")) == datetime(2027, 1, 2, 23, 59, 59)


@pytest.mark.parametrize(
    ("minutes", "score", "penalty"),
    [(15, 20, 0), (16, 20, 2), (1441, 20, 4), (10**5, 20, 5), (16, 1, 1)],
)
def test_the_late_policy(minutes, score, penalty):
    policy = LatePolicy(grace_minutes=15, percent_per_day=10, cap_percent=25)
    due = datetime(2027, 1, 2)
    days = policy.days(due, due + timedelta(minutes=minutes), ZoneInfo("UTC"))
    assert policy.penalty(days, score, 20) == penalty


@pytest.mark.parametrize("name", ["America/New_York", "Europe/Berlin", "Australia/Lord_Howe"])
def test_a_late_day_ends_when_the_courses_clock_shows_the_due_time_again(name):
    zone = ZoneInfo(name)
    for day in (datetime(2026, 1, 1, 20) + timedelta(days=n) for n in range(365)):
        for days in 1, 2, 9:
            due, end = as_utc(day, zone), as_utc(day + timedelta(days=days), zone)
            assert LatePolicy().days(due, end, zone) == days
            assert LatePolicy().days(due, end + timedelta(seconds=1), zone) == days + 1


@pytest.mark.parametrize("options", [[], ["--empty"]])
def test_a_new_course_reads_dates_by_its_machines_clock(tmp_path, options):
    room = Classroom(tmp_path)
    room.environment["TZ"] = "America/New_York"
    room.run("init", "course", *options)
    assert read_settings(tmp_path / "course" / "course.yml").zone.key == "America/New_York"
