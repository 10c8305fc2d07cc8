"""What is read from a master, without running it."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from propgrade.author.masters.reading import read_master, saved_cells
from propgrade.build.masters.files import files_needed
from propgrade.cli.import_master import with_assignment
from propgrade.grading.test_cells.drawing import can_skip_drawing, drawing_statements
from propgrade.kit.plain_tests import is_expected_text, run_plain_test
from propgrade.model.bundle.notebooks import notebook_cell
from propgrade.model.errors import Problem
from propgrade.model.files import write_tree
from tests.engine.harness import code, markdown
from tests.engine.masters import graded, question, raw, save, shows


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def master_of(*cells, files=None):
        folder = tmp_path_factory.mktemp("master")
        write_tree(folder, {name: text.encode() for name, text in (files or {}).items()})
        file = save(folder / "hw.ipynb", cells)
        return read_master(file, saved_cells(file))

    return master_of


def priced(points):
    config = f'""" # BEGIN TEST CONFIG\npoints: {points}\n""" # END TEST CONFIG\n'
    return shows("1" if points is None else f"{config}1", "1")


@pytest.mark.parametrize(
    ("solution", "skeleton"),
    [
        ("x = f(a=1)  # SOLUTION", "x = ..."),
        ("a, b['k'] = 1, 2 #SOLUTION", "a, b['k'] = ..."),
        ("def f():\n    return y == 1  # SOLUTION", "def f():\n    ..."),
        ("x[0] == 3  # SOLUTION", "..."),
        ("x = f(secret,\n      b)  # SOLUTION\nx", "x = ...\nx"),
        (
            "%time 1\nif a:\n    x = (a  # SOLUTION\n        .secret())",
            "%time 1\nif a:\n    x = ...",
        ),
        ("x = secret \\\n    + 1  # SOLUTION NO PROMPT\ny = 1  # SOLUTION", "y = ..."),
        ("x = [\n    1,\n    2,  # SOLUTION\n]", "x = [\n    1,\n    ...\n]"),
        ("if a:\n    # BEGIN SOLUTION\n    b = 1\n    # END SOLUTION\nc", "if a:\n    ...\nc"),
        ("# BEGIN SOLUTION NO PROMPT\nb\n# END SOLUTION\nc  # SOLUTION NO PROMPT\nd", "d"),
        ('f(1)  # SOLUTION NO PROMPT\n""" # BEGIN PROMPT\nf(...)\n"""; # END PROMPT', "f(...)"),
        ("seed(1)  # SEED\nx = 1  # SOLUTION\nprint(x)  # IGNORE", "x = ..."),
        ("# BEGIN IGNORE\nz\n# END IGNORE\nx = 1  # SOLUTION", "x = ..."),
    ],
)
def test_otters_skeletons(read, solution, skeleton):
    (cell,) = read(*question("name: q", solution=[code(solution)])).cells
    assert (cell.role, cell.source) == ("work", skeleton)


@pytest.mark.parametrize(
    ("total", "prices", "expected"),
    [
        ("", [None, None], [0.5, 0.5]),
        ("", [2, None], [2, 0]),
        ("", [0, None], [0, 1]),
        ("points: 5", [2, None, None], [2, 1.5, 1.5]),
        ("points: 5", [2, 1], [2, 1]),
        ("points: [3, 4]", [9, None], [3, 4]),
        ("points: {each: 2}", [1, None], [1, 3]),
    ],
)
def test_otters_points(read, total, prices, expected):
    master = read(*question(f"name: q\n{total}", tests=[*map(priced, prices)]))
    assert [test.points for test in master.test_cells["q"].tests] == expected


def test_settings_come_from_a_shared_file_and_from_fences(read):
    fenced = (
        "```otter\n# ASSIGNMENT CONFIG\nconfig_file: all.yml\ngenerate: {points_possible: 6}\n```"
    )
    shared = "seed: {variable: s, autograder_value: 1, student_value: 2}\nplugins: [late]"
    cells = markdown(fenced), code("s = 1"), *question("name: q", tests=[priced(1), priced(2)])
    master = read(*cells, files={"all.yml": shared})
    assert (master.seeding, master.cells[0].source, master.cells[1].points) == ("s = 1", "s = 2", 6)
    assert "cell 1: `plugins` is not used" in master.notes[0]


def test_manual_questions_get_an_answer_cell_or_a_task(read):
    model, plot = markdown("The model."), code("plot()  # SOLUTION")
    master = read(
        *question("name: a\nmanual: true\npoints: 1", prompt=[markdown("x = ?")], solution=[model]),
        *question("name: b\nmanual: true\npoints: 2", solution=[plot]),
        *question("name: c\nmanual: true\npoints: 3", solution=[plot, model]),
    )
    assert [(cell.role, cell.points) for cell in master.cells] == [
        *(("answer", 1), ("answer", 2)),
        *(("task", 3), ("work", 0), ("work", 0)),
    ]
    assert (master.cells[0].source, master.cells[0].solved) == ("x = ?", "The model.")


SECRET_OTTER = [
    lambda cell: question("name: {}", solution=[code("x = SECRET  # SOLUTION")]),
    lambda cell: question("name: {}", solution=[markdown("SECRET")]),
    lambda cell: question("name: {}", tests=[shows("# hidden\nSECRET", "SECRET")]),
    lambda cell: [
        raw("# BEGIN QUESTION\nname: {}"),
        cell("# BEGIN TESTS"),
        code("# HIDDEN\nSECRET"),
        cell("# END TESTS"),
        raw("# END QUESTION"),
    ],
    lambda cell: [code("x = SECRET  # SOLUTION")],
    lambda cell: [code("# HIDDEN TEST\nSECRET")],
    lambda cell: [cell("# IGNORE\nSECRET")],
    lambda cell: [code("x", outputs=[{"name": "stdout", "text": "SECRET"}])],
]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(SECRET_OTTER), st.sampled_from([raw, code, markdown]))))
def test_nothing_secret_of_otters_is_released(read, parts):
    cells = [
        cell | {"source": cell["source"].format(f"q{number}")}
        for number, (part, kind) in enumerate(parts)
        for cell in part(kind)
    ]
    master = read(raw("# ASSIGNMENT CONFIG"), *cells)
    shipped = [test for each in master.test_cells.values() for test in each.shipped_tests]
    assert "SECRET" not in str([*map(notebook_cell, master.cells), *shipped])


@pytest.mark.parametrize("region", ["SOLUTION", "HIDDEN TESTS", "MARK SCHEME", "hidden tests"])
@pytest.mark.parametrize("flag", ["solution", "grade", "task", "locked", "nothing"])
@pytest.mark.parametrize("kind", [code, markdown])
def test_nothing_secret_of_nbgraders_is_released(read, region, flag, kind):
    source = f"### BEGIN {region}\n![](attachment:SECRET.png)\n### END {region}"
    cell = graded(kind(source), "a", **{flag: True})
    cell["attachments"] = {"SECRET.png": {"image/png": "SECRET"}}
    master = read(graded(code("1"), "b", 1), cell)
    assert "SECRET" not in str([*map(notebook_cell, master.cells)])


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([raw("# BEGIN QUESTION\nname: q")], "cell 1: this question has no `# END QUESTION`"),
        (question("points: 1"), "cell 1: this question needs a `name`"),
        (question("name: q") * 2, "cell 3: an earlier question is also named q"),
        (question("name: [q"), "cell 1: its settings are not valid YAML"),
        (question("name: q", raw("# END TESTS")), "cell 2: `# END TESTS` cannot stand"),
        (question("name: q\npoints: 1", tests=[priced(2)]), "worth 2, but it has 1"),
        (question("name: q", tests=[code("1 +")]), "cell 3: this test is not Python"),
        (question("name: q", solution=[code("# BEGIN SOLUTION\nx")]), "cell 3: .* never ended"),
        ([markdown("```\nBEGIN QUESTION\nname: q\n```")], "otter 3 and earlier"),
        ([graded(code("### BEGIN HIDDEN TESTS"), "t", 1)], "cell 1: .* never ended"),
        ([graded(code("1"), "t", "many")], "cell 1: its points must be a number"),
    ],
)
def test_a_fault_is_named_with_its_cell(read, cells, words):
    with pytest.raises(Problem, match=words):
        read(*cells)


def test_files_go_to_those_who_need_them(read):
    solution = "### BEGIN SOLUTION\nbest = max(helpers.load(), key=len)\n### END SOLUTION"
    master = read(
        markdown("![](cat.png) [gone](gone.pdf) Do not open answers.txt."),
        code("import helpers\n[open(f'data/{n}.csv') for n in 'ab']"),
        graded(code(solution), "a", solution=True),
        graded(code("### BEGIN HIDDEN TESTS\nopen('truth.csv')\n### END HIDDEN TESTS"), "t", 1),
        files=dict.fromkeys(["cat.png", "data/a.csv", "words.txt", "truth.csv", "answers.txt"], "")
        | {"helpers.py": "open('words.txt')\nbest = max(helpers.load(), key=len)"},
    )
    files = files_needed(master)
    assert [*files.shipped] == ["cat.png", "data/a.csv", "helpers.py", "words.txt"]
    assert [*files.withheld] == ["truth.csv"]
    assert "gone.pdf" in files.notes[0]
    assert "helpers.py, which looks like an answer key" in files.notes[-1]


@pytest.mark.parametrize(
    "listing",
    [
        "assignments:\n  - id: a\n",
        "assignments:\n- a",
        "assignments:\n    - id: a\n      points: 3  # few\n\n# Limits.\nlimits:\n  disk_mb: 9\n",
        "assignments: [a]  # all\ntitle: T\n",
        "assignments:\n  - a\n  # - b\n",
        "assignments: []\n",
    ],
)
def test_course_yml_gains_one_entry_and_keeps_all_else(listing):
    text = with_assignment(before := f"# Ours.\nseed: 1\n{listing}", "hw")
    settings = yaml.safe_load(text)
    assert settings["assignments"].pop() in ("hw", {"id": "hw"})
    assert settings == yaml.safe_load(before)
    assert text.count("#") == before.count("#")


def test_a_doctest_shows_values_and_leaves_the_names_alone():
    variables = {"x": 1}
    assert run_plain_test("doctest", "x = 2\nprint('a')\nx", variables) == ("a\n2\n", "2\n")
    assert variables == {"x": 1}
    assert is_expected_text("(True, 0.5)", "(np.True_, np.float64(0.5))\n")
    assert not is_expected_text("True", "np.False_")


def test_a_test_function_gets_the_variables_that_it_names():
    source = "def test(x, y, env):\n    assert (x, y, env['x']) == (1, None, 1)"
    run_plain_test("function", source, {"x": 1})
    with pytest.raises(AssertionError):
        run_plain_test("function", source, {"x": 2})


def test_drawing_is_left_out_only_where_nothing_can_notice():
    setup = "import matplotlib.pyplot as plt"
    assert drawing_statements("plt.plot(x)\nplt.plot(f(x))\ny = plt.plot(x)\nplt.show()") == [0, 3]
    assert can_skip_drawing([setup], ["assert f(1) == 2"])
    assert not can_skip_drawing([setup], ["assert result.get_title()"])
    assert not can_skip_drawing([setup, "result = plt.gca()"], ["assert result"])
    assert not can_skip_drawing([setup, "plt = Mine()"], ["assert f(1) == 2"])
