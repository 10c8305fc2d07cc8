"""The manual builds with no dead link, and its reference is in step with the code."""

import re
import subprocess
import sys

import pytest
import yaml

import propgrade.author
from propgrade import cli
from propgrade.model.course import settings
from tests.engine.harness import REPOSITORY, Classroom

README = (REPOSITORY / "README.md").read_text()
SECTIONS = {
    "The course": settings.Settings,
    "assignments": settings.AssignmentSettings,
    "late": settings.LatePolicy,
    "practice": settings.Practice,
    "limits": settings.Limits,
    "tour": settings.Tour,
}


def reference(name):
    return (REPOSITORY / "docs" / "reference" / f"{name}.md").read_text()


def sections(text, level):
    return dict(re.findall(rf"(?ms)^{'#' * level} (.*?)\n(.*?)(?=^#{{1,{level}}} |\Z)", text))


def first_block(text, language):
    return re.search(rf"(?ms)^```{language}\n(.*?)^```", text)[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    built = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return folder


def test_no_page_loads_anything_from_another_host(site):
    pages = list(site.rglob("*.html"))
    assert len(pages) > len(list((REPOSITORY / "docs").rglob("*.md")))
    for page in pages:
        assert not re.findall(r'<(?!a )\w+ [^>]*(?:src|href)="(?:\w+:)?//', page.read_text()), page


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_links_from_outside_the_site_are_alive(site, name):
    for path, anchor in re.findall(r"\]\(([^)#:]+)#?([^):]*)\)", (REPOSITORY / name).read_text()):
        assert (REPOSITORY / path).exists()
        if anchor:
            page = site / path.removeprefix("docs/").removesuffix(".md") / "index.html"
            assert f'id="{anchor}"' in page.read_text(), (path, anchor)


def test_the_reference_lists_the_commands_as_the_help_does():
    listed = {
        heading: list(sections(text, 3))
        for heading, text in sections(reference("commands"), 2).items()
    }
    assert listed == {heading: [row[0] for row in rows] for heading, rows in cli.SECTIONS.items()}


def test_the_reference_lists_every_option():
    for name, text in sections(reference("commands"), 3).items():
        parameters = cli.LazyGroup().get_command(None, name).params
        options = {word for each in parameters for word in each.opts if word.startswith("--")}
        assert set(re.findall(r"(?m)^\| `(--[\w-]+)", text)) == options, name


@pytest.mark.parametrize("heading", SECTIONS)
def test_the_reference_lists_every_setting_with_its_default(heading):
    text, fields = sections(reference("course-yml"), 2)[heading], SECTIONS[heading].model_fields
    defaults = dict(re.findall(r"(?m)^\| `(\w+)` \| (.*?) \|", text))
    assert defaults.keys() == fields.keys()
    for key, field in fields.items():
        assert (defaults[key] == "required") == field.is_required(), key
        if defaults[key].startswith("`") or isinstance(field.default, int | float):
            assert yaml.safe_load(defaults[key].strip("`")) == field.default, key


def test_the_references_course_yml_can_be_read(tmp_path):
    (file := tmp_path / "course.yml").write_text(first_block(reference("course-yml"), "yaml"))
    assert settings.read_settings(file).assignments[1].groups == [["ada", "bob"]]


def test_the_reference_names_all_of_the_authors_api():
    named = set(re.findall(r"`(\w+)", reference("author-api")))
    assert set(propgrade.author.__all__) <= named


def test_the_readmes_example_passes_its_own_property(tmp_path):
    (tmp_path / "example.py").write_text(first_block(README, "python"))
    check = (
        "from example import *; from hypothesis import given, settings;"
        "run = lambda case: is_least_squares(best_weights, **case);"
        "settings(derandomize=True, deadline=None)(given(problems)(run))()"
    )
    Classroom(tmp_path).shell("python", "-c", check)
