"""A small course for the laws of marking, and seeded notebooks for it. All are simulated."""

import json
import random

from propgrade.model.submission.files import Submission
from tests.engine.harness import cell_named, code, empty_course

REFERENCE = '''
def total(values):
    """The sum of the numbers."""
    result = 0
    for value in values:
        result += value
    return result


def mean(values):
    """Their mean."""
    return total(values) / len(values)


def doubled(values):
    """Twice each number."""
    return 2 * np.array(values)


class Ends:
    """Finds the two ends of a list."""

    def low(self, values):
        """The least."""
        return min(values)

    def high(self, values):
        """The greatest."""
        return max(values)
'''
GRADERS = '''
from hypothesis import strategies as st

from propgrade.author import Exercise, StoredAnswer, expect_close, laws
from reference import averages as reference


def lists(least, most):
    numbers = st.lists(st.integers(1, 20), min_size=least, max_size=most)
    return st.fixed_dictionaries({"values": numbers})


total = Exercise(reference.total, forbid={"a ready-made sum": ["numpy.sum", "statistics"]})
laws.agrees(total, 1, lists(1, 1), cases=5)
laws.agrees(total, 3, lists(2, 6), cases=8)
mean = Exercise(reference.mean, builds_on=[total])
laws.agrees(mean, 2, lists(1, 6), cases=8)
doubled = Exercise(reference.doubled, forbid={"a loop": ["for", "while"]})
laws.agrees(doubled, 2, lists(1, 6), cases=8)
ends = Exercise(reference.Ends, forbid={"NumPy's": ["numpy.min", "numpy.max"]})
year = StoredAnswer("year", 731, points=3, builds_on=[total])
months = StoredAnswer("months", {"wet": 612.5, "dry": [83.25, 35.75]}, points=1)


@ends.law(points=1, given=lists(1, 6), cases=8)
def finds_the_least(Ends, values):
    """It finds the least."""
    expect_close(Ends().low(values), min(values), "The least")


@ends.law(points=2, given=lists(1, 6), cases=8)
def finds_the_greatest(Ends, values):
    """It finds the greatest."""
    expect_close(Ends().high(values), max(values), "The greatest")
'''
LESSON = [
    "import numpy as np\n\nfrom propgrade.kit import when_ready",
    "rain = [400, 331]\nnoise = np.random.rand()",
    "sizes = [3, 1]\nview = sizes",
    "view.append(2)",
    *(f"# exercise: {name}" for name in ("total", "mean", "doubled", "Ends")),
    "with when_ready():\n    print(mean(rain), np.random.rand())",
    *(f"# exercise: {name}" for name in ("year", "months")),
]
FULL = {"total": 4, "mean": 2, "doubled": 2, "Ends": 3, "year": 3, "months": 1}
RIGHT = {
    "total": "def total(values):\n    result = 0\n    for value in values:\n"
    "        result += value\n    return result",
    "mean": "def mean(values):\n    return total(values) / len(values)",
    "doubled": "def doubled(values):\n    return np.array(values) * 2",
    "Ends": "class Ends:\n    def low(self, values):\n        return min(values)\n\n"
    "    def high(self, values):\n        return max(values)",
    "year": "year = total(rain)",
    "months": "months = {'wet': 612.5, 'dry': [83.25, 35.75]}",
}

# A notebook's state is made by START, changed by a few of CHANGES, and read by a few of READINGS.
START = """import random
np.random.seed(1), random.seed(1)
n, a, b = 1, [1], [2]
class Box:
    size = 1
    def grow(self): type(self).size += 1
def f(k=1): return k
f.extra = [0]
def add(x, kept=[]): kept.append(x); return len(kept)
def bump():
    global n; n += 1
def setting(thing, k): thing.size = k
def pushing(): a.append(3)
np.save('saved', 1)"""
CHANGES = [
    "n = n + {k}",
    "n += len(a)",
    "bump()",
    "print(bump())",
    "b = a",
    "a = sorted(b)",
    "a = [x + {k} for x in a]",
    "b.append({k})",
    "a[0] = {k}",
    "a += [{k}]",
    "pushing()",
    "later = pushing; later()",
    "(lambda: b.append({k}))()",
    "pair = dict(a=a); pair['a'].append({k})",
    "[n := n + {k} for _ in range(2)]",
    "for n in range({k} + 1): pass",
    "Box.size = {k}",
    "Other = Box; Other.size += {k}",
    "setting(Box, {k})",
    "setattr(Box, 'size', {k})",
    "Box().grow()",
    "f.extra.append({k})",
    "def f(k=n): return k",
    "def f(n=n): return n + {k}",
    "add({k})",
    "np.random.rand({k})",
    "print(random.random())",
    "np.random.shuffle(a)",
    "np.save('saved', n + {k})",
    "globals()['n'] = {k}",
    "exec('n = len(b)')",
    "%time n = {k}",
    "rain = sorted(rain)",
    "rain = list(rain); rain.reverse()",
    "sizes.append({k})",
    "view[0] = {k}",
    "print(a, b, n, rain)",
    "1 / 0",
    "def broken(:",
]
READINGS = [
    "n",
    "sum(a)",
    "a[0]",
    "len(b)",
    "Box.size",
    "f()",
    "len(vars(f).get('extra', []))",
    "add(0)",
    "np.random.randint(1000)",
    "random.randrange(1000)",
    "int(np.load('saved.npy'))",
    "rain[0]",
    "sum(sizes)",
]


def write_course(root):
    room = empty_course(root)
    (root / "reference/averages.py").write_text(f"import numpy as np\n\n{REFERENCE}")
    (root / "graders/averages.py").write_text(GRADERS)
    cells = "".join(f"```python\n{cell}\n```\n\n" for cell in LESSON)
    (root / "assignments/averages.md").write_text(f"# Laws\n\n{cells}")
    room.append("course.yml", "limits:\n  call_seconds: 0.2\n  cell_seconds: 0.3\n")
    room.run("build")
    return room


def untidy(room, seed, **answers):
    """The answers, with cells that make and change some state between them."""
    rng, notebook = random.Random(seed), room.notebook(answers=RIGHT | answers)
    cells = notebook["cells"]
    first = cells.index(cell_named(notebook, "total"))
    cells.insert(first, code(START))
    for change in rng.choices(CHANGES, k=8):
        last = cells.index(cell_named(notebook, "year"))
        cells.insert(rng.randint(first + 1, last), code(change.format(k=rng.randint(2, 9))))
    return notebook


def state_of(seed):
    """An expression whose value depends on that state."""
    parts = random.Random(-seed).sample(READINGS, 2)
    return f"({parts[0]} + 1000 * {parts[1]})"


def submission(notebook, **files):
    contents = {name: text.encode() for name, text in files.items()}
    return Submission("s", {"averages.ipynb": json.dumps(notebook).encode(), **contents})
