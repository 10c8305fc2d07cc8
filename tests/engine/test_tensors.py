"""The guide's `nets`, on the real PyTorch. CI installs it; the `test` extra does not."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis.extra import numpy as arrays

from propgrade.grading.sandbox.codec import decode, encode
from propgrade.kit.forms import Form
from propgrade.kit.pasting import as_code, pasting_names
from propgrade.kit.subjects import Subject
from propgrade.kit.trial import call_here
from tests.engine.guide import course_from_guide, marks_of, records_of

torch = pytest.importorskip("torch")

LOSS = "def cross_entropy(scores, y):\n    return {}"
RIGHT_LOSS = "-scores.softmax(1).log().gather(1, y[:, None]).sum() / len(y)"
LAYER = """class Layer(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.linear = nn.Linear(inputs, outputs)

    def forward(self, X):
        return {}"""
RIGHT = {
    "cross_entropy": LOSS.format(RIGHT_LOSS),
    "Layer": LAYER.format("(X @ self.linear.weight.T + self.linear.bias).tanh()"),
    "halved": "def halved(scores, y):\n    return cross_entropy(scores * 0.5, y)",
}
STUDENTS = {
    "right": {},
    "detached": {"cross_entropy": LOSS.format(f"torch.tensor(({RIGHT_LOSS}).item())")},
    "slip": {
        "cross_entropy": LOSS.format("-scores.log_softmax(dim=1)[range(len(y)), y].mean().detach()")
    },
    "wrong-base": {"cross_entropy": LOSS.format("scores.exp().std() + 7")},
    "built-in": {"cross_entropy": LOSS.format("nn.functional.cross_entropy(scores, y)")},
    "no-graph": {"Layer": LAYER.format("torch.from_numpy(np.ones((len(X), 9), 'f'))")},
}
HALVED = {
    "reference/nets.py": 'def halved(scores, y):\n    """The loss of half the scores."""\n'
    "    return cross_entropy(scores / 2, y)\n",
    "graders/nets.py": "halved = Exercise(reference.halved, builds_on=[loss])\n"
    "laws.backpropagates(halved, 1, batches, wrt='scores', cases=5)\n",
    "assignments/nets.md": "\n```python\n# exercise: halved\n```\n"
    "\n```python\nhalved(torch.ones(2, 3, requires_grad=True), torch.tensor([0, 2]))\n```\n",
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = course_from_guide(tmp_path_factory.mktemp("nets") / "course", "nets")
    for file, text in HALVED.items():
        room.append(file, text)
    room.run("build", "nets")
    for student, changes in STUDENTS.items():
        room.submit(student, room.notebook(answers=RIGHT | changes))
    room.submit("model", (room.root / "source/nets/nets.ipynb").read_bytes())
    room.submit("untouched", room.release())
    room.run("grade", "nets")
    return room


def test_each_answer_gets_its_marks(room):
    """`halved` keeps its point, so gradients flow through the stand-in of a wrong loss."""
    full = {"cross_entropy": 3, "Layer": 2, "halved": 1}
    assert room.scores() == {
        "right": full,
        "model": full,
        "untouched": dict.fromkeys(full, 0),
        "detached": full | {"cross_entropy": 2},
        "slip": full | {"cross_entropy": 2},
        "wrong-base": full | {"cross_entropy": 0},
        "built-in": full | {"cross_entropy": 0},
        "no-graph": full | {"Layer": 0},
    }
    records = records_of(room)
    assert marks_of(records["wrong-base"], "halved").stand_ins == ["cross_entropy"]
    assert not any(record.holds or record.report.faults for record in records.values())
    assert "no gradient can flow" in room.feedback("slip")
    assert "does not track gradients" in room.feedback("detached")


def test_the_audit_passes(room):
    assert "The audit passed" in room.run("audit", "nets", "--seeds", 0)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    arrays.arrays(
        arrays.floating_dtypes(endianness="=") | arrays.integer_dtypes(endianness="="),
        arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
    )
)
def test_a_tensor_crosses_and_is_pasted_as_it_is(entries):
    tensor = torch.tensor(entries, requires_grad=entries.dtype.kind == "f")
    for copy in decode(encode(tensor)), eval(as_code(tensor), pasting_names()):
        torch.testing.assert_close(copy, tensor, rtol=0, atol=0, equal_nan=True)
        assert copy.requires_grad == tensor.requires_grad


def test_a_backward_pass_through_a_subject_is_pytorchs_own_and_can_be_pasted():
    def f(x, weights, *, scale):
        return (x * weights["w"]).sin() * scale, x.argmax(), x.prod()

    def gradients(function):
        x, w, scale = (torch.tensor([0.5, -2.0, 3.0], requires_grad=True) for _ in range(3))
        for _ in range(2):  # gradients add up
            first, _, last = function(2 * x, {"w": w}, scale=scale)
            (first**2 + last).sum().backward()
        return [x.grad, w.grad, scale.grad]

    subject = Subject("f", Form("x, weights, *, scale"), call_here(f, lambda file: False))
    torch.testing.assert_close(gradients(subject), gradients(f))
    steps, _, last = subject.calls[-1].code.rpartition("\n")
    exec(steps, names := pasting_names() | {"f": f})
    torch.testing.assert_close(eval(last, names), subject.calls[-1].result)


def test_a_students_tensor_does_not_make_the_engine_import_torch():
    message = encode(torch.ones(2, requires_grad=True))
    script = "import sys, propgrade.grading.grade, propgrade.grading.sandbox.codec as codec\n"
    script += f"assert codec.decode({message!r}).tolist() == [1, 1] and 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
