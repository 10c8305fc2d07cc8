"""pyproject.toml declares each library that we import, and none that we do not use."""

import ast
import importlib.metadata
import sys
import tomllib

import grimp
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from propgrade.cli.gradescope import NEEDED, engine_needs
from tests.engine.harness import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
COURSE = ("assignments", "demos", "graders", "reference")
OURS = {"propgrade", "tests", "benchmarks", *COURSE}
USED_WITHOUT_IMPORT = {
    "ipykernel",  # the kernel that runs a solved lesson
    "jupyterlab",  # started by `mark --formgrader`
    "pip",  # run by `versions --install`
    "tzdata",  # read by zoneinfo
    "pytest-xdist",  # pytest's -n
    "uv",  # builds the wheel in a test
}
PROVIDERS = importlib.metadata.packages_distributions()


def names_of(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements} - {"propgrade"}


def distributions_of(modules):
    """A module that nothing installed provides stands for itself, and so counts as undeclared."""
    roots = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - OURS
    return {canonicalize_name(name) for root in roots for name in PROVIDERS.get(root, [root])}


def imported_in(*folders):
    modules = set()
    for file in (file for folder in folders for file in (REPOSITORY / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    return distributions_of(modules)


def test_the_engine_and_the_course_import_just_what_is_declared():
    declared = names_of([*PROJECT["dependencies"], *EXTRAS["canvas"], *EXTRAS["cluster"]])
    assert imported_in("src", *COURSE) == declared - USED_WITHOUT_IMPORT


def test_the_tests_and_benchmarks_import_just_what_is_declared():
    more = imported_in("tests", "benchmarks") - imported_in("src", *COURSE)
    assert more - USED_WITHOUT_IMPORT == names_of(EXTRAS["test"]) - USED_WITHOUT_IMPORT


def test_gradescope_installs_just_what_the_autograder_imports():
    graph = grimp.build_graph("propgrade", include_external_packages=True, cache_dir=None)
    reached = {"propgrade.pages.autograder", *graph.find_descendants("propgrade.grading.sandbox")}
    known = set()
    while new := reached - known:
        known |= new
        for module in new:  # an import also runs the package's __init__.py
            reached |= graph.find_upstream_modules(module) | {module.rpartition(".")[0] or module}
    only_for_tables = {"pandas"}  # a course that passes tables imports it itself
    assert distributions_of(reached) - only_for_tables == NEEDED - {"scipy"}
    assert names_of(engine_needs()) == NEEDED
