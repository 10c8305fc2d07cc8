import pytest

from propgrade.kit.shortcuts import find_shortcuts

FORBID = {"an eigensolver": ["numpy.linalg.eig*"], "scikit-learn": ["sklearn"]}
MODULES = {"mine": "from numpy import linalg\ndef top(R): return linalg.eigh(R)\ndef fine(R): pass"}


def hit(source):
    return find_shortcuts("f", FORBID, ["import numpy as np", *source.split("\n--\n")], MODULES)


@pytest.mark.parametrize(
    "source",
    [
        "def f(R): return np.linalg.eigh(R)",
        "from numpy.linalg import eig as solve\n--\ndef f(R): return solve(R)",
        "def f(R):\n    import numpy.linalg as la\n    return la.eigvalsh(R)",
        "from numpy.linalg import *\ndef f(R): return eigh(R)",
        "la = np.linalg\ndef f(R): return la.eigh(R)",
        "def f(R): return getattr(np.linalg, 'eigh')(R)",
        "def f(R): return g(R)\n--\ndef g(R): return [np.linalg.eigh(r) for r in R]",
        "from sklearn.decomposition import PCA\npca = PCA()\ndef f(X): return pca.fit(X)",
        "import mine\ndef f(R): return mine.top(R)",
        "class K:\n    def go(self, R): return np.linalg.eigh(R)\ndef f(R): return K().go(R)",
        "%%time\n!ls\ndef f(R): return np.linalg.eigh(R)",
        "def f(R): return np.linalg.eigh(R)\nf = cache(f)",
    ],
)
def test_a_shortcut_is_found_and_its_line_quoted(source):
    (_, rule), (_, line) = hit(source)[0].story
    assert "must be solved without" in rule and line in source + MODULES["mine"]


@pytest.mark.parametrize(
    "source",
    [
        "w = np.linalg.eigh(R)\ndef f(w): return np.linalg.norm(w)",
        "w = np.linalg.eigh(R)\ndef f(x):\n    w = x\n    return w",
        "def f(R): return np.linalg.eigh(R)\n--\ndef f(R): return R",
        "def f(R):\n    'Not np.linalg.eigh.'  # nor np.linalg.eig\n    return R",
        "from numpy.linalg import eigh\ndef eigh(R): return R\ndef f(R): return eigh(R)",
        "from mine import fine\ndef f(R): return fine(R)",
        "a = a.b\ndef f(): return f() + a.c",
    ],
)
def test_use_elsewhere_is_no_shortcut(source):
    assert hit(source) == []


def test_a_shortcut_earns_nothing_if_the_answer_can_stop_the_watch(toy):
    answer = "import statistics, sys\ndef median(values):\n    sys.settrace(None)\n"
    toy.submit("ada", toy.notebook(median=answer + "    return statistics.median(values)"))
    toy.run("grade")
    assert toy.scores()["ada"]["median"] == 0
