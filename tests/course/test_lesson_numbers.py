"""Every number that a lesson or a model answer states, against the lesson's cells or a calculation.

Each test names the words before a number, so a change to either the text or the code fails it. So
does a new number of two digits or more that no test reaches. A number that is an input of the
example, and not a result, is simply part of the words.
"""

from importlib import import_module
from math import comb

import numpy as np
import pytest
import yaml
from pytest import approx

from assignments.support.datasets import hold_out, load_iris, load_wine
from assignments.support.lms import ECHO_GAINS
from assignments.support.wines import training_scatter
from propgrade.author import Exercise, Question
from propgrade.author.exercise import declared_in
from reference import adaline, criteria, extraction, hebbian, lms, perceptron, selection, sgd
from reference import separability as units
from reference import stability as steps
from tests.course.lesson_text import Lesson
from tests.engine.harness import REPOSITORY


def check_separability(lesson):
    says, after = lesson.says, lesson.after
    says("compute OR, so expect", after('"OR:"').printed)
    says("x_1 + x_2 = 1.5 separates AND. Expect", after('"AND:"').printed)
    separable = sum(plane is not None for plane in after("tables").planes.values()) + 2
    says("exactly one input is. Of the", 2**4, separable, units.count_threshold_functions(3), 2**8)
    says("`0001` is AND")
    _, once, _, twice = after("for tests in").printed
    says("1% of people. A test is positive for 90% of the ill and 5% of the healthy.", once, twice)
    says("Expect a posterior of", after("P(+ |").printed[-1])
    says("four lengths for", np.unique(np.bincount(load_iris()[1])))
    assert after("Versicolor against").plane is None
    digits = after("units = {")
    bayes, bayes_held, plane, _ = digits.printed
    says("Here are", len(digits.pixels))
    says("Naive Bayes should get", bayes, len(digits.X), bayes_held, len(digits.X_held))
    assert plane == len(digits.X)
    shuffled = after("shuffles")
    rank, separable = shuffled.printed
    says("separable only because", digits.X.shape[1], rank, len(digits.X), len(shuffled.planes))
    assert separable == 0

    positives, negatives = after("tables").split_corners("0001")
    says("Equally good:", after("tables").split_corners("0110")[0].mean(axis=0))
    p, q = (units.smoothed_frequencies(X)[0] for X in (positives, negatives))
    says("Smoothing pulls them to", p, q, 1, 1, (p / q) ** 2, 1 / 3, (p / q) ** 2 / 3)


def check_perceptron(lesson):
    says, after = lesson.says, lesson.after
    example = after("After {updates}")
    assert (example.updates, example.passes) == (5, 4)
    says("Expect five updates in four passes, ending at", example.w)
    assert after("heuristic: ").printed == [5, 6, 0]
    says("no update at all, while normalising takes six instead of five")
    _, updates, bounds = np.reshape(after("for gap in").printed, (4, 3)).T
    says("keep pace: expect", updates)
    assert (updates < bounds).all() and bounds[1:] / bounds[:-1] == approx(4, rel=0.2)
    noise = after("noise_accuracy(")
    says("flattened row by row into", noise.ones.shape[1])
    says("n - k + 1 runs:", len(perceptron.inverted_runs(noise.ones[0], 4)), 25, 4)
    says(
        "the first with pixels", np.flatnonzero(after("damaged").damaged != noise.ones[0])[[0, -1]]
    )
    assert (
        perceptron.train_perceptron(*map(units.with_bias, (noise.ones, noise.zeros)), [0] * 26)[1]
        == 4
    )
    one, four = noise.curve[0], noise.curve[3]
    says("takes four updates. Expect", one * 6 * 25, 6 * 25, 1, four * 6 * 22, 6 * 22, four, 4, 9)
    assert noise.curve[8] <= 0.5
    digits = after("load_digits()")
    assert digits.converged
    counts = digits.updates, digits.passes, len(digits.X), len(digits.X_held), digits.right
    says("Is the digit even? Expect", counts)

    assert after("first run").printed[0] == 11 and not after("first run").converged
    says("Why does training take eleven")
    says("against u, with a = -10")
    says("The general bound,", perceptron.novikoff_bound([[1]], [[-1]], [1], [-10]))
    cycle = perceptron.visits(after("first run").top, after("first run").sides, [0.5, 1], 5)
    says("so from 0.5 it jumps between", sorted({w[0] for _, w, _ in cycle}, reverse=True))
    says("The line x₂ = 0.5 touches no sample")


def check_adaline(lesson):
    says, after = lesson.says, lesson.after
    says("w_1 x_1)/w_2. For w =", after('"AND:"').printed[:3])
    says("For XOR expect", after('"AND:"').printed[3:])
    line = after("Separable, yet")
    says("Now take one input,", line.inputs[:, 1], line.d)
    says("A threshold at 0.5 separates them perfectly. Expect", line.w)
    says("would be charged for the sample at 10")
    y = line.inputs[-1] @ [-1, 2]
    says("The weights (-1, 2) give", y, 10, y - 1, (y - 1) ** 2, -line.w[0] / line.w[1])
    says("Finds the charge of", (y - 1) ** 2, 10)
    conic = after("w_xor")
    says("The shortest weights that do so are", conic.w_xor)
    says("The eigenvalues of R should be", conic.printed[-6:])
    assert conic.inputs @ [1, 0, -1, -1, 0, 0] == approx(conic.XOR)
    says("(1, 0, -1, -1, 0, 0) is one")
    assert (adaline.quadratic_output(conic.X, conic.w_island) == conic.d).all()
    says("these two halves, so expect", after("print(madaline_output").printed)
    assert approx(np.array([[1, 1, 1], [1, -1, -1]])) == 2 * after("OR, NAND").W
    iris = after("load_iris()")
    one, conic, two = (np.sum(model(iris.X_held) == iris.d_held) for model in iris.models.values())
    says("We fit on", len(iris.X), len(iris.X_held), one, conic)
    assert two == conic and one == np.sum(iris.d_held < 0)


def check_lms(lesson):
    says, after = lesson.says, lesson.after
    start = after("gradients")
    X, d = start.X_and, start.d_and
    says("At AND's Wiener weights,", adaline.wiener_weights(X, d))
    says("every sample still has an error of", np.unique(np.abs(d - X @ start.wiener)))
    says("so its limit is", 2 / X.shape[1])
    says("with \\eta = 0.8 its weights explode")
    assert np.abs(lms.lms(X, d, np.zeros(3), 0.8, 100)[0]).max() > 1e6
    printed = after("one pass").printed
    says("with \\eta = 0.1, should give the errors", printed[3:7], printed[:3], printed[7:11])
    assert printed[11:13] == [1, 1] and printed[-2:] == approx([0, 2], abs=0.01)
    inputs = start.X_runs.reshape(-1, 2)
    assert inputs.T @ inputs / len(inputs) == approx(np.diag([2, 0.5]), abs=0.02)
    says("the eigenvalues are 2 and 0.5")
    variance = np.var(start.d_runs - start.X_runs @ [2, 1])
    says("whose variance is", variance, 10 * np.log10(variance), 10)
    levels = [0.25 * (1 + steps.misadjustment([2, 0.5], eta)) for eta in (0.2, 0.03)]
    says("level off higher, at", levels, len(start.X_runs), after("curves").printed[2::3])
    eta, share, _ = np.reshape(after("lms_memory(").printed, (2, 3)).T
    says("two thirds of the weight:", share[0], eta[0], share[1], eta[1])
    says("an input twice as large makes it four times shorter")
    start_left = lms.lms(np.full((1, 1), 2), [0], [1], 0.05, 10)[0]
    assert start_left == approx(lms.lms_memory(4 * 0.05, 10)[0])
    by_lms, by_wiener, by_mean = after("load_iris()").printed
    says("expect a typical error of", by_lms, by_mean)
    assert by_wiener == by_lms
    heart = after("cancel_noise(")
    says("samples late, with the gains", ECHO_GAINS[1:])
    says("come within 0.04 of those")
    assert heart.w == approx([*ECHO_GAINS, 0, 0], abs=0.04)
    says("mean square should fall from", heart.printed[-3:])
    says("Try \\eta = 0.1.")
    noise = (lms.cancel_noise(heart.primary, heart.reference, 6, 0.1)[0] - heart.heartbeat) ** 2
    usual = (heart.cleaned - heart.heartbeat) ** 2
    assert noise[:100].mean() < usual[:100].mean() and noise[500:].mean() > usual[500:].mean()


def check_sgd(lesson):
    says, after = lesson.says, lesson.after
    start = after("gradient = {")
    X, y = start.petals, start.species
    says("Our data are", len(X))
    says("every residual is ±1, so expect", start.Q, start.gradient[0])
    inputs = adaline.with_bias(X)
    least = np.sum((inputs @ adaline.wiener_weights(inputs, y) - y) ** 2)
    says("\\mu_{\\max}, here", 1 / np.linalg.eigvalsh(inputs.T @ inputs)[-1], least)
    assert [Q[-1] < Q[0] for Q in after("losses = {}").losses.values()] == [True, True, False]
    says("In 4000 steps over four rows, expect about 1000")
    assert after("bincount").printed == approx([1000] * 4, rel=0.1)
    example = [[1], [2]], [1, 3], [0, 0], 0.1
    W, Q = sgd.weight_history(*example, [0, 1, 0]), sgd.adaline_sgd(*example, 0.5, [0, 1, 0])[1]
    says("with targets 1 and 3, w = (0, 0), \\eta = 0.1, \\lambda = 0.5 and the order 0, 1, 0")
    rows = [
        [i, w @ [-1, i + 1] - (1, 3)[i], *new, q]
        for i, w, new, q in zip((0, 1, 0), W, W[1:], Q[1:])
    ]
    says("(start)", W[0], Q[0], rows)
    idle = after("plot_smoothed(").Q
    assert idle[0] / idle[-100:].mean() == approx(100, rel=0.2)
    says("by a factor of about 100")
    stops = np.reshape(after("for patience").printed, (3, 3))
    says("bring the mean loss below", least / len(X), stops[2, 1])
    says("With patience 20 it reaches the cap")
    assert stops[0, 2] > 2 * least / len(X)
    _, learning, loss, _, idle, _ = after("patience=3").printed
    says("a stop after about 100 steps, with a mean loss near 0.35")
    assert [learning, idle, loss] == approx([100, 100, 0.35], rel=0.1)
    iris = after("hold_out(")
    w = adaline.wiener_weights(adaline.with_bias(iris.X), iris.y)
    right = np.sum(adaline.adaline_output(iris.X_held, w) == iris.y_held)
    says("We train on", len(iris.X), len(iris.X_held), right)
    assert abs(iris.right - right) <= 1
    network = after("def backpropagate")
    zero, equal, drawn = np.reshape(network.printed, (3, 4))
    says("From the random start, expect the targets", drawn)
    assert not zero.any() and not equal.any() and drawn.tolist() == [-1, 1, 1, -1]
    assert not network.backpropagate(np.zeros((4, 3)), np.zeros(4)).any()


def check_stability(lesson):
    says, after = lesson.says, lesson.after
    says("and an error of 1, expect", after("the error goes").printed[2::3])
    says("and the bias, expect", after('tr R =", np').printed)
    identity, raw, scaled = np.reshape(after("load_wine()").printed[1::2], (3, 2))
    says("R = I_2, expect", identity, load_wine()[0].shape[::-1], raw[0], scaled)
    assert raw[0] == raw[1]
    eta, spectrum = 0.3, np.array([0.7, 0.2])
    moves = [np.eye(2) - eta * np.outer(x, x) for x in adaline.bipolar_patterns(2)]
    F = np.mean([np.kron(B, B) for B in moves], axis=0)
    assert approx((1 - eta) ** 2 * np.eye(4) + eta**2 * np.eye(4)[::-1]) == F
    z = eta * spectrum
    G, k = np.diag(1 - 2 * z + 2 * z**2) + np.outer(z, z), np.array([1.0, 2.0])
    stepped = steps.gaussian_learning_curve(spectrum, k, eta, 0.1, 1)[1]
    assert stepped == approx(0.1 + spectrum @ (G @ k + eta**2 * 0.1 * spectrum))
    limits = after("inputs: η*").printed[1::4]
    says("which mean nothing. Expect", limits[1])
    says(
        "the steps 0.1 and 0.19 satisfy both of the textbook's bounds, but only one is",
        steps.gaussian_step_limit(np.ones(10)),
    )
    assert 0.1 < limits[2] < 0.19 < min(steps.step_bounds(np.eye(10)))
    says("no noise and \\eta = 0.8, it disagrees")
    says("Over 99% of such runs end below 10^{-6}")
    rng, v = np.random.default_rng(0), np.ones((3000, 2))
    for _ in range(1000):
        x = rng.normal(size=v.shape)
        v -= 0.8 * np.sum(x * v, axis=1, keepdims=True) * x
    assert np.mean(np.sum(v**2, axis=1) < 1e-6) > 0.99
    falling = after("* 60")
    curve, limit = falling.curve, steps.gaussian_step_limit(falling.spectrum)
    says("sixty of", falling.spectrum[-1], limit)
    says(
        "With \\eta = 0.28 the curve falls from",
        curve[0],
        curve.min(),
        curve.argmin(),
        1000,
        curve[1000],
    )
    says("For eigenvalues 3 and 1, expect", after("M = {").printed[1::2])


def check_criteria(lesson):
    says, after = lesson.says, lesson.after
    Sw, Sb = criteria.scatter_matrices(*after("by trace").six_points())
    says("By hand,", np.diag(Sw), np.diag(Sb))
    says("\\mathrm{tr}(S_w + S_b). Expect", np.trace(Sw + Sb), after("by trace").printed[0])
    moving = after("one feature")
    assert (np.diff(moving.values, axis=0) > 0).all()
    one, two = np.reshape(moving.printed, (2, 5))
    says("\\mathrm{diag}(4, 0.25), however", one[2], two[2], one[3], two[3])
    clouds, shuffled, rings = np.reshape(after("two rings").printed, (3, 3))
    assert clouds[0] == shuffled[0]
    says("same mean, so Sb = 0,", rings[1:])
    says("this reads 0/0")
    says("classes have an error of", 1 - 1 / 3)
    says("H_3/2 is only", criteria.generalized_entropy([1 / 3] * 3, 3) / 2)
    for p in np.random.default_rng(0).dirichlet([0.5] * 4, 100):
        assert all(1 - p.max() <= criteria.generalized_entropy(p, a) / 2 for a in (1, 2))
    posteriors = np.reshape(after("H₂").printed, (2, 5))
    says("has the higher entropy,", posteriors[::-1, 3])
    says("how the rest is spread.", posteriors[1, :3])
    iris = after("IRIS_FEATURES)")
    says("four lengths for", len(iris.X))
    says("\\log_2 3 =", criteria.entropy_criterion(np.zeros((150, 1), int), iris.species, 1))
    says("petal length should reach", iris.J2["petal length"])
    assert all(name.startswith("petal") for name in sorted(iris.H, key=iris.H.get)[:2])
    ids = after("random id")
    _, by_petals, bits, by_ids = ids.printed
    says("a perfect", bits)
    says("We count on", len(ids.known), len(ids.truth), by_petals, by_ids)


def check_selection(lesson):
    says, after = lesson.says, lesson.after
    Sw, _ = after("watch(exhaustive_search").three_features()
    says("features 1 and 2 have correlation", Sw[1, 2], after("range(3)])").printed)
    says("It should choose features", after("watch(select_individually").printed)
    says("10 of 100 features would take", comb(100, 10) / 1e13, 10)
    best = after("watch(exhaustive_search").J
    says("the best pair has", best)
    r = Sw[1, 2]
    says("its noise has correlation", r, 1, r, 2, 1, 2, 1, 1 - r**2, 1)
    says("1/0.19 =", best)
    tree = after("worth = ")
    says("It should find features", tree.subset, tree.J, len(tree.calls), comb(6, 2))
    broken = after("permutations(")
    says("some runs return", broken.J, broken.best)
    scores = dict(broken.runs[0][2])
    says("raises it: {1, 2} scores", scores[1, 2], broken.best, broken.J)
    Sw, Sb = after("fewest_features(").wine_scatter()
    says("colleagues measured", load_wine()[0].shape[::-1])
    says("variance 1. All", len(Sw), selection.subset_score(Sw, Sb, range(13)))
    says("three should keep 60%")
    assert len(after("fewest_features(").subset) == 3
    m, J, calls = np.reshape(after("search.__name__").printed, (6, 3)).T
    says("at what cost? Keeping", m[0], 13, calls[1], calls[0], m[2], 13, calls[3], calls[2])
    assert J[0] == J[1] and J[2] == J[3] and J[4] > J[5]
    says("the two best individuals (", [run[1] for run in after("Best pair").runs.values()])
    m, _, wrong = np.reshape(after("held_out_errors(").printed, (4, 3)).T
    X, labels, X_held, _ = hold_out(*load_wine())
    says("We hold out", len(X_held), len(X), m, wrong)
    assert np.array(training_scatter()) == approx(np.array(criteria.scatter_matrices(X, labels)))


def check_extraction(lesson):
    says, after = lesson.says, lesson.after
    first = after('"eigenvalues:"')
    says("mean is zero, and C has", np.cov(first.points.T, bias=True)[0], first.eigenvalues)
    says("with error \\lambda_2 =", after("restored").error, first.wine.shape)
    says("move all ten points by (10, -10)")
    moved = after("center={center}")
    says("the error rises from", moved.printed[2::3])
    uncentred = extraction.kl_transform(moved.moved, 1, center=False)[1]
    says(
        "The shift adds",
        np.sum(moved.moved.mean(axis=0) ** 2),
        1,
        -1,
        uncentred[0],
        1,
        1,
        uncentred[1],
    )
    example = after('"alone:"')
    alone = np.diag(example.Sb) / np.diag(example.Sw)
    assert example.printed[:3] == approx(alone, abs=1e-3)
    says("(1, 3, -1) and (-1, -1, 1) have", example.Sw, example.Sb, alone, example.printed[-1])
    gap = np.subtract([1, 3, -1], [-1, -1, 1])
    assert example.Sb == approx(np.outer(gap, gap) / 4)
    says("the means differ by", gap, after("a ∝").printed)
    X, Sw, Sb = after("parallel_classes()").parallel_classes()
    says("Sw + Sb = diag(", np.diag(Sw + Sb), extraction.kl_compress(X, 1)[2])
    says("If x₂ is multiplied by 10,", np.var(X * [1, 10], axis=0))
    wine = after("wine_scatter()")
    scores = [extraction.extracted_j2(wine.Sw, wine.Sb, A) for A in wine.methods.values()]
    says("should reach only", scores, len(wine.Sw))
    held = after("held_out_errors(")
    Sw, Sb = training_scatter()
    pair, _ = selection.exhaustive_search(lambda s: selection.subset_score(Sw, Sb, s), 13, 2)
    says("fit on", len(held.training), len(held.wine) - len(held.training), held.printed)
    says("*selected* measurements got", held.held_out_errors(np.eye(13)[:, list(pair)]))


def check_hebbian(lesson):
    says, after = lesson.says, lesson.after
    says("and \\eta = 0.1 give y = 1 and the new", hebbian.oja([[1, 2]], [1, 0], 0.1, 1))
    moved = after("cloud + [")
    R = moved.cloud.T @ moved.cloud / len(moved.cloud)
    assert np.linalg.eigvalsh(R) == approx([0.25, 1], rel=0.05)
    assert R @ moved.u1 == approx(moved.u1, abs=0.05)
    says("\\lambda_1 = 1 along", moved.u1)
    says("\\lambda_2 = 0.25. On the left")
    says("each given", len(moved.cloud))
    says("Move the cloud by (-1.2, 1.6)", 0.25, 1.2**2 + 1.6**2, np.abs(moved.printed) * [-1, 1])
    wine = after("load_wine()")
    degrees, by_oja, by_kl, by_nothing = wine.printed
    says("We train on", len(wine.wines), len(wine.held), np.ceil(degrees), by_kl, by_nothing)
    says("and an error of", by_oja)
    says(
        "w = (0.5, 1), a = (0.5) and x = (1, 2) give z = (1) and y = 3. With both steps 0.1",
        after("apex_step(").printed,
    )
    spectrum = np.diag(moved.U @ moved.samples.T @ moved.samples @ moved.U.T) / 4
    second = after("history")
    says("rows of `U`, with eigenvalues", spectrum, second.power)
    lateral = np.transpose(second.history)[3]
    assert 0 < lateral.argmax() < 20 and lateral[-1] < lateral.max() / 10
    third, passes = np.reshape(after("for third").printed, (3, 2)).T
    says("towards it. For", third, passes)
    says("M = \\max(N, 20),")
    says("hence the 20")
    says("\\max(N, 20) |")
    says("Expect the eigenvalues", spectrum[:3])
    says("to within about 0.01")
    assert after("apex(").eigenvalues == approx(spectrum[:3], abs=0.01)
    flat = after("flat")
    says("managed without the 20.", np.sum(flat.flat**2, axis=1) / 4)
    says("With M = 20 it finds", flat.power, 20)
    assert flat.printed == [4, 20, 0.03]  # nan is no number
    steep, step = np.sqrt(4 * np.array([[1], [0.004], [0.002], [0.001]])) * flat.U, 1 / (20 * 0.004)
    with np.errstate(all="ignore"):
        run = hebbian.train_neuron(steep, flat.U[:2], np.eye(4)[2], [0, 0], step, step, 1e-3, 100)
    assert np.isnan(run[2])
    for i, power in enumerate(spectrum[:2], start=1):
        step, start = 1 / (4 * power), (np.eye(4)[i], np.zeros(i))
        run = hebbian.train_neuron(flat.samples, flat.U[:i], *start, step, step, 1e-3, 200)
        assert run[2] == approx(spectrum[i], abs=0.01)


def check_project(lesson):
    says, after = lesson.says, lesson.after
    end = after("print(j2")
    errors, j2 = end.errors, end.j2
    says("you reduce", end.pixels.shape[1])
    says("The data are", end.raw.index.nunique())
    says("You should be left with", len(end.digits))
    says("K-L should misread about", 100 * errors["K-L"][9])
    says("Here is K-L at m = 24")
    says("cost anything? With all", end.pixels.shape[1], end.unreduced)
    assert errors["K-L"].min() < end.unreduced == errors["scatter"][9]
    targets = np.where(end.words[:, None] == np.unique(end.words), 1, -1)
    nine = end.by_scatter(9)(end.pixels, end.words, end.pixels)[0]
    outputs = [
        X @ np.linalg.lstsq(X, targets)[0] for X in map(adaline.with_bias, (nine, end.pixels))
    ]
    assert np.allclose(*outputs)
    assert np.linalg.matrix_rank(criteria.scatter_matrices(end.pixels, end.words)[0]) < 64
    says("Errors of 0.07 and 0.09")
    as_good = errors[["K-L", "selection"]].le(errors["scatter"][9]).idxmax()
    assert (as_good / 9).round().tolist() == [4, 4]
    assert j2["scatter"][2] > j2["K-L"][2] and errors["scatter"][2] > errors["K-L"][2]
    assert j2["K-L"].is_monotonic_increasing and not errors["K-L"].is_monotonic_decreasing
    features = end.by_kl(9)(end.pixels, end.words, end.pixels)[0]
    scatters = criteria.scatter_matrices(features, end.words)
    assert j2["K-L"][9] == approx(criteria.distance_criteria(*scatters)[1])


CHECKS = {name[6:]: check for name, check in globals().items() if name.startswith("check_")}


@pytest.mark.parametrize("name", CHECKS)
def test_every_stated_number_is_right(name):
    lesson = Lesson(name)
    CHECKS[name](lesson)
    assert lesson.unchecked() == []


@pytest.mark.parametrize("name", CHECKS)
def test_a_rubric_adds_up_to_its_questions_points(name):
    for question in declared_in(vars(import_module(f"graders.{name}")), Question).values():
        assert 2 <= len(question.rubric) <= 4
        assert sum(points for points in question.rubric.values() if points > 0) == question.points


@pytest.mark.parametrize("name", CHECKS)
def test_the_syllabus_has_each_assignments_exercises_and_points(name):
    syllabus = (REPOSITORY / "docs/course/syllabus.md").read_text()
    graders = vars(import_module(f"graders.{name}"))
    exercises, questions = (declared_in(graders, kind) for kind in (Exercise, Question))
    automatic, by_hand = (sum(part.points for part in p.values()) for p in (exercises, questions))
    row = next(line for line in syllabus.splitlines() if f"| `{name}` |" in line)
    assert row.endswith(f"| {automatic:g} | {by_hand:g} | {automatic + by_hand:g} |")
    section = syllabus.partition(f"(`{name}`)\n")[2].partition("\n#")[0]
    assert [exercise for exercise in exercises if f"`{exercise}`" not in section] == []


def test_the_lessons_come_in_the_order_that_they_speak_of():
    course = yaml.safe_load((REPOSITORY / "course.yml").read_text())
    assert [entry["id"] for entry in course["assignments"]][: len(CHECKS)] == list(CHECKS)
