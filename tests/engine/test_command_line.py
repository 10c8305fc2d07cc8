"""The table of commands, and the promise that `--help` loads none of them."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from propgrade import cli


def test_the_help_lists_every_command_and_imports_none():
    script = """
import sys
from propgrade import cli
cli.app(["--help"], standalone_mode=False)
assert not [name for name in sys.modules if name.startswith(("propgrade.cli.", "numpy"))]
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert all(f"\n  {name} " in printed for name in cli.COMMANDS)


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_each_command_loads_and_has_help(name):
    result = CliRunner().invoke(cli.app, [name, "--help"])
    assert result.exit_code == 0 and cli.COMMANDS[name][1] in " ".join(result.output.split())


def test_a_mistyped_command_or_option_is_refused():
    mistyped = CliRunner().invoke(cli.app, ["grde"])
    assert mistyped.exit_code == 2 and "'grade'" in mistyped.output
    assert CliRunner().invoke(cli.app, ["grade", "--forse"]).exit_code == 2
