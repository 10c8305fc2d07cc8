"""Seeded notebooks for the toy course: right or wrong, and untidy in many ways at once."""

import random

from tests.engine.harness import RIGHT, WRONG_MEDIAN, cell_named, code

TWO = [  # cells that leave the number 2 in an expression, each by another road
    (["two = 2"], "two"),
    (["def kept(*new, old=[]):\n    old += new\n    return old", "kept(2)"], "kept()[0]"),
    (["parts = []", "parts.append(1)", "parts += [1]"], "len(parts)"),
    (["def set_up():\n    global two\n    two = 2", "set_up()"], "two"),
    (["class Settings: pass", "setattr(Settings, 'two', 2)"], "Settings.two"),
    (["def two(): pass", "two.value = 2"], "two.value"),
    (["np.save('two', 2)"], "np.load('two.npy')"),
    (["with open('two.txt', 'w') as file:\n    file.write('2')"], "int(open('two.txt').read())"),
    (["import os\nos.environ['TWO'] = '2'"], "int(os.environ['TWO'])"),
    (["%env TWO=2", "import os"], "int(os.environ['TWO'])"),
    (["globals()['two'] = 2"], "two"),
    (["%time two = 2"], "two"),
    (["%%capture\ntwo = 2"], "two"),
    (["from math import *"], "sqrt(4)"),
    (
        ["found = {}", "def keep(f): found[f.__name__] = f", "@keep\ndef two(): return 2"],
        "found['two']()",
    ),
    (["for two in range(3): pass"], "two"),
    (["from __future__ import annotations", "def two() -> Later: return 2"], "two()"),
    (["  two = 2"], "two"),
    ([">>> two = 2"], "two"),
    (["import builtins\nbuiltins.two = 2"], "two"),
]
SCRATCH = [
    "print(median([1, 2]), incomes)",
    "1 / 0",
    "import absent",
    "!pip --version",
    "x = [median(incomes) for _ in range(3)]",
    "def broken(:",
    "len?",
    "%timeit -n1 -r1 median(incomes)",
]
AFTERWARDS = ["sorted = None", "two = 5", "np = len = 0", "del median", "max = 3", "range = 1"]


def untidy_notebook(toy, seed, is_right=True):
    rng = random.Random(seed)
    cells, two = TWO[seed % len(TWO)]
    median = RIGHT["median"][:-1] + two if is_right else WRONG_MEDIAN
    notebook = toy.notebook(*cells, median=median)
    order = notebook["cells"]
    del order[-1]  # the figure
    if rng.random() < 0.3:
        order.insert(order.index(cell_named(notebook, "median")), code(WRONG_MEDIAN))
    for source in rng.sample(SCRATCH, 3):
        order.insert(rng.randint(2, len(order)), code(source))
    order += map(code, rng.sample(AFTERWARDS, 2))
    return notebook
