"""The build and the audit, from an author's side."""

import os
import re

import msgspec
import pytest

from propgrade.model.files import read_tree
from tests.engine.harness import FULL, REPOSITORY, Classroom

GRADERS, LESSON = "graders/averages.py", "assignments/averages.md"
SLIPS = {
    "unknown exercise": (LESSON, "exercise: best", "exercise: bets", r"averages.md:\d+: .* bets"),
    "failing reference": (
        GRADERS,
        "== max(values)",
        "== min(values)",
        r"averages.py:\d+: the reference fails",
    ),
    "property that raises": (
        GRADERS,
        "len(values))\n",
        "len(valeus))\n",
        r"averages.py:\d+: .*NameError",
    ),
    "stale edit": (
        GRADERS,
        '"max(": ',
        '"argmax(": ',
        r"averages.py:\d+: 'argmax\(' is in the solution 0 times",
    ),
    "syntax": (GRADERS, "best = Exercise(", "best = = Exercise(", r"averages.py:\d+: SyntaxError"),
    "leak": (
        LESSON,
        "Two more",
        "Use `max(range(n), key=score)`. Two more",
        "give away the solution of best",
    ),
}
UNCROSSABLE = '''
odd = Exercise(reference.odd, returns="thing: object")

@odd.law(points=1, given=samples, cases=3)
def gives_something(odd, values):
    """It gives something."""
    assert odd(values)
'''
BAD_GRADERS = '''
from propgrade.author import assume

median.variation("secretly wrong", {") / 2": ") // 2"})
median.mistake("harmless", "Nothing is wrong.", {"sorted(values)": "sorted(list(values))"})
spread.mistake("not so minor", "Twice too much.", {"abs(v": "2 * abs(v"}, minor=True)
spread.equivalent("return 42", "There is no such mutant.")

@best.law(points=1, given=samples, cases=10)
def is_a_number(best, values):
    """A constant passes this."""
    assert best(Callback(abs, "abs"), 1) == 0

@best.law(points=1, given=samples)
def hardly_ever(best, values):
    """Its precondition almost never holds."""
    assume(len(values) == 1 and values[0] > 5)
    assert best(Callback(abs, "abs"), 2) == 1

odd = Exercise(reference.odd, returns="middle: float", builds_on=[median])

@odd.law(points=1, given=samples)
def is_the_median(odd, values):
    """It is the median."""
    expect_close(odd(values), reference.median(values), "It")
'''


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_reported_and_the_old_release_stays(toy, slip):
    file, old, new, message = SLIPS[slip]
    before = toy.release()
    toy.edit(file, old, new)
    assert re.search(message, toy.run("build", fails=True))
    assert toy.release() == before


def add_odd(toy, body, graders):
    toy.append("reference/averages.py", f'\n\ndef odd(values):\n    """Something."""\n    {body}\n')
    toy.append(GRADERS, graders)
    toy.append(LESSON, "\n```python\n# exercise: odd\n```\n")


def test_a_result_that_cannot_cross_is_reported(toy):
    add_odd(toy, "return object()", UNCROSSABLE)
    assert re.search(
        r"(?s)averages.py:\d+: .*an object of type object", toy.run("build", fails=True)
    )


def test_every_audit_failure_fires(toy):
    add_odd(toy, "return median(values) if len(values) < 50 else 0", BAD_GRADERS)
    output = toy.run("audit", "--seeds", "1", fails=True)
    for cause in (
        "'secretly wrong' loses points on the stored cases",
        "'secretly wrong' loses points on the fresh seed",
        "'harmless' keeps full marks",
        "'not so minor' is minor but keeps only 0 of 3",
        "returning all 0s earns 1 points, from is_a_number",
        "a mutant survives: 'return median(values) if len(values) <= 50 else 0'",
        "there is no mutant 'return 42'",
        "hardly_ever is vacuous",
        "handing the job to median(values) earns full marks",
        "+    ordered = sorted(list(values))",
    ):
        assert cause in output


def test_cases_are_redrawn_only_when_their_strategy_changes(toy):
    def cases():
        return (toy.root / "cases/averages/spread.is_the_median_distance.cases").read_bytes()

    def hidden(content):
        return set(msgspec.msgpack.decode(content)["hidden"])

    first = cases()
    assert "Built" not in toy.run("build")
    toy.edit(GRADERS, "samples = st", "# A comment.\nsamples = st")
    toy.edit(GRADERS, "points=3, given=samples)\ndef", "points=4, given=samples)\ndef")
    assert "Built" in toy.run("build") and cases() == first
    toy.edit(GRADERS, "-20, 20", "-30, 30")
    toy.run("build")
    assert (second := cases()) != first
    toy.run("build", "--redraw")
    assert cases() != second
    toy.edit(GRADERS, "-30, 30", "-20, 20")
    toy.run("build")
    assert not hidden(cases()) >= hidden(first)


def test_a_fault_in_a_grader_is_ours(toy):
    toy.edit(GRADERS, '"Another scores more."', 'f"{oops}"')
    toy.edit(GRADERS, "best.mistake(", "# best.mistake(")
    toy.submit("right", toy.notebook())
    toy.submit("wrong", toy.notebook(best="def best(score, n): return 0"))
    assert re.search(r"(?s)A grader is at fault.*averages.py:\d+", toy.run("grade", fails=True))
    assert toy.scores() == {"right": FULL, "wrong": FULL | {"best": None}}
    assert toy.exported()["wrong"]["status"] == "ungraded"
    toy.edit(GRADERS, "{oops}", "{index}")
    toy.run("grade")
    assert toy.scores()["wrong"] == FULL | {"best": 0}


def test_the_authors_guide_can_be_followed_to_the_letter(tmp_path):
    guide = (REPOSITORY / "docs" / "guides" / "authors.md").read_text()
    room, printed = Classroom(tmp_path), ""
    for file, language, text in re.findall(
        r"(?ms)(?:`(\S+)`:\n\n)?^`{3,}(\w+)\n(.*?)^`{3,}\n\n(?!`)", guide
    ):
        if language != "sh":
            room.append(file, f"\n\n{text}")
        for line in text.splitlines() if language == "sh" else ():
            if line.startswith("cd "):
                room.root /= line[3:]
            else:
                printed += room.shell("sh", "-c", line)
    assert "The audit passed" in printed and " passed in " in printed
    assert {"median", "spread"} == set(room.scores()["simulated-0001"])


def test_a_build_never_replaces_notebooks_that_it_did_not_make(toy):
    (toy.root / "source/averages/averages_support.py").unlink()
    (toy.root / "source/averages/mine.ipynb").write_text("{}")
    assert "Move them first" in toy.run("build", fails=True)
    assert (toy.root / "source/averages/mine.ipynb").exists()


def test_a_build_keeps_what_was_saved_in_its_folders(toy):
    notebook = toy.root / "source/averages/averages.ipynb"
    notebook.write_text("my edit")
    os.utime(notebook, (later := notebook.stat().st_mtime + 60, later))
    toy.append(LESSON, "More words.\n")
    assert "It is kept in" in toy.run("build")
    assert [file.read_text() for file in toy.root.glob("superseded/*/*.ipynb")] == ["my edit"]


def test_a_build_with_nothing_to_do_still_puts_back_an_edited_handout(toy):
    folder = toy.root / "release" / "averages"
    handout = read_tree(folder)
    assert "superseded" not in toy.run("build")
    (folder / "averages.ipynb").write_text("my answers")
    assert "had been saved since the last build" in toy.run("build")
    assert read_tree(folder) == handout
    assert [file.read_text() for file in toy.root.glob("superseded/*/*.ipynb")] == ["my answers"]
