"""`course.yml`, validated. Every error names the key and the fix."""

import difflib
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from propgrade.model.course.times import days_begun, parse_time, zone_named
from propgrade.model.errors import Problem


def readable_time(text: str) -> str:
    parse_time(text, UTC)
    return text


def known_zone(name: str) -> str:
    return zone_named(name).key


def module_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z]\w*", text, re.ASCII):
        raise ValueError("use letters, digits and _, as in the name of its file in assignments/")
    return text


Time = Annotated[str, AfterValidator(readable_time)]
Percent = Annotated[float, BeforeValidator(lambda v: str(v).rstrip(" %")), Field(ge=0, le=100)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError(f"write `key: value` lines here, from {', '.join(cls.model_fields)}")
        entries = {re.sub("[- ]", "_", key.lower()): value for key, value in given.items()}
        if len(entries) < len(given):
            raise ValueError("a key is given twice; keep one")
        for key in entries.keys() - cls.model_fields.keys():
            near = difflib.get_close_matches(key, cls.model_fields, 1)
            fix = f"did you mean `{near[0]}`?" if near else f"use {', '.join(cls.model_fields)}"
            raise ValueError(f"`{key}` is not a setting; {fix}")
        return {key: value for key, value in entries.items() if value not in ("", "~", "null")}


class Limits(Section):
    call_seconds: float = Field(default=2, gt=0)  # the least budget of one call to an exercise
    cell_seconds: float = Field(default=10, gt=0)
    submission_seconds: float = Field(default=300, gt=0)
    memory_mb: int = Field(default=2048, ge=1024)
    disk_mb: int = Field(default=256, ge=1)


class LatePolicy(Section):
    grace_minutes: float = Field(default=0, ge=0, le=1e6)
    percent_per_day: Percent = 0
    cap_percent: Percent = 100
    grace_days: int = Field(default=0, ge=0)  # each student's budget for the term

    def days(self, deadline: datetime, handed_in: datetime, zone: ZoneInfo) -> int:
        """Past the grace minutes, each day begun since the deadline counts."""
        if handed_in - deadline <= timedelta(minutes=self.grace_minutes):
            return 0
        return days_begun(deadline, handed_in, zone)

    def penalty(self, days: int, score: float, points: float) -> float:
        percent = min(self.cap_percent, days * self.percent_per_day)
        return round(max(0.0, min(score, points * percent / 100)), 6)


def listed(given: Any) -> Any:
    return given.replace(",", " ").split() if isinstance(given, str) else given


class Practice(Section):
    """It decides no mark."""

    attempts_per_day: int = Field(default=10, ge=0)  # for each student and assignment
    lines: bool = True  # whether a page points to suspect lines
    also: Annotated[list[str], BeforeValidator(listed)] = []  # exercises that would get no verdict

    @property
    def is_on(self) -> bool:
        return self.attempts_per_day > 0


def on_or_off(given: Any) -> Any:
    """`practice: off` is short for no attempts."""
    if not isinstance(given, str):
        return given
    is_on = TypeAdapter(bool).validate_python(given)
    return {} if is_on else {"attempts_per_day": 0}


PracticeOrSwitch = Annotated[Practice, BeforeValidator(on_or_off)]


def lists_of_members(given: Any) -> Any:
    """Groups may have names, and `ada, bob` will do for `[ada, bob]`."""
    groups = list(given.values()) if isinstance(given, dict) else given
    if not isinstance(groups, list):
        return groups
    groups = [re.findall(r"[^,;\s][^,;]*", g) if isinstance(g, str) else g for g in groups]
    if any(len(group) < 2 for group in groups):
        raise ValueError("a group needs two students or more; write each as `- [ada, bob]`")
    return groups


class AssignmentSettings(Section):
    id: Annotated[str, AfterValidator(module_name)]
    points: float | None = Field(default=None, gt=0)
    due: Time | None = None
    late: LatePolicy | None = None
    practice: PracticeOrSwitch | None = None
    extensions: dict[str, Time] = {}
    groups: Annotated[list[list[str]], BeforeValidator(lists_of_members)] = []

    @model_validator(mode="after")
    def grace_days_are_the_courses(self) -> Self:
        if self.late and self.late.grace_days:
            raise ValueError("`grace_days` is for the whole term; move it to the course's `late`")
        return self

    @model_validator(mode="after")
    def extensions_need_a_due_date(self) -> Self:
        if self.extensions and not self.due:
            raise ValueError("`extensions` needs `due`; add the due date")
        return self


def entry_or_id(given: Any) -> Any:
    return {"id": given} if isinstance(given, str) else given


def version_number(text: str) -> str:
    if not (number := re.fullmatch(r"(?:>=\s*)?(\d+(?:\.\d+){0,2})", text)):
        raise ValueError("write the oldest version that students may use, such as 2.2")
    return number[1] if "." in number[1] else f"{number[1]}.0"


def package_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", text, re.ASCII):
        raise ValueError("write a package's name, as pip knows it")
    return text.lower()


def web_address(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s?#]+", text, re.IGNORECASE):
        raise ValueError("write the address of a folder, such as https://example.org/release")
    return text


Package = Annotated[str, AfterValidator(package_name)]
Version = Annotated[str, AfterValidator(version_number)]


class Tour(Section):
    """What `propgrade tour` shows."""

    assignment: str = ""  # by default, the first
    class_seed: int = 0  # as in `simulate --seed`


class Settings(Section):
    title: str = ""
    seed: int
    timezone: Annotated[str, AfterValidator(known_zone)] = "UTC"
    late: LatePolicy = LatePolicy()
    near_miss_percent: Annotated[Percent, Field(lt=100)] | None = None
    practice: PracticeOrSwitch = Practice()
    limits: Limits = Limits()
    libraries: Annotated[list[str], BeforeValidator(listed)] = []  # that students may use
    oldest_versions: dict[Package, Version] = {}  # these join `versions.USUALLY_OLDEST`
    releases_url: Annotated[str, AfterValidator(web_address)] = ""  # where release/ is served
    tour: Tour = Tour()
    assignments: list[Annotated[AssignmentSettings, BeforeValidator(entry_or_id)]]

    @model_validator(mode="after")
    def ids_differ(self) -> Self:
        ids = [assignment.id for assignment in self.assignments]
        if twice := [name for name in ids if ids.count(name) > 1]:
            raise ValueError(f"`assignments` lists {twice[0]} twice; keep one")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def moment(self, text: str) -> datetime:
        return parse_time(text, self.zone)


class TextLoader(yaml.BaseLoader):
    """Keeps every value as typed, so that the student 007 is not 7, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                problem = f"`{key.value}` is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_settings(file: Path) -> Settings:
    try:
        return Settings.model_validate(yaml.load(file.read_bytes(), TextLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = "Indent with spaces, and quote text that holds a colon."
        raise Problem(f"{file.name}, line {line}: {error.problem}. {advice}") from None
    except yaml.YAMLError:
        raise Problem(f"{file.name} is not UTF-8 text. Save it again as UTF-8.") from None
    except ValidationError as error:
        raise as_problem(error, file.name) from None


def read_limits(given: dict[str, Any], where: str) -> Limits:
    try:
        return Limits.model_validate(given)
    except ValidationError as error:
        raise as_problem(error, where) from None


def as_problem(error: ValidationError, where: str) -> Problem:
    first = error.errors()[0]
    key = "".join(f"[{k}]" if isinstance(k, int) else f".{k}" for k in first["loc"]).strip(".")
    fix = "missing; add it" if first["type"] == "missing" else first["msg"]
    fix = fix.removeprefix("Value error, ").replace("Input should", "it should")
    return Problem(": ".join(filter(None, [where, key, fix])))
