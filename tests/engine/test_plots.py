"""A plot is read as the same data, however it was drawn."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from propgrade.kit.figures import drawn_by
from propgrade.kit.forms import PlotForm
from propgrade.kit.plots import expect_labels, expect_same_data

TABLE = pd.DataFrame(
    {
        "x": [2, 4, 8],
        "y": [3.0, -1.0, 2.5],
        "z": [1.0, 2.0, 3.0],
        "name": ["b", "a", "c"],
        "month": pd.date_range("2026-01-01", periods=3, freq="MS"),
    }
)
# Each list holds ways to draw one plot, and no two lists draw the same.
WAYS = [
    ["plt.plot(t.x, t.y); plt.show()", "t.plot(x='x', y='y')", "plt.subplots()[1].plot(t.x, t.y)"],
    ["plt.plot(t.x, t.z); plt.plot(t.x, t.y)", "t.set_index('x')[['y', 'z']].plot()"],
    ["plt.semilogx(t.x, t.y)", "t.plot(x='x', y='y', logx=True)"],
    ["plt.plot(t.month, t.y)", "t.plot(x='month', y='y')"],
    ["plt.scatter(t.x, t.y)", "plt.plot(t.x[::-1], t.y[::-1], 'o')", "t.plot.scatter('x', 'y')"],
    ["plt.bar(t.name, t.y)", "t.plot.barh('name', 'y')", "plt.bar(t.x, t.y, tick_label=t.name)"],
    ["plt.bar(t.x, t.y); plt.close()", "t.plot.bar('x', 'y')"],
    ["plt.hist(t.y, bins=2)", "t.y.plot.hist(bins=2)"],
    ["plt.imshow(t[['y', 'z']]); plt.colorbar()", "plt.matshow(t[['y', 'z']].to_numpy())"],
]


def plot_of(code):
    drawn = drawn_by(lambda t: exec(code, {"plt": plt, "t": t}), TABLE)
    return PlotForm().conform(drawn, (), {})


def test_plots_agree_just_if_they_show_the_same_data():
    plots = [[plot_of(code) for code in ways] for ways in WAYS]
    for first, *others in plots:
        for other in others:
            expect_same_data(other, first)
        for different, *_ in (each for each in plots if each[0] is not first):
            with pytest.raises(AssertionError):
                expect_same_data(different, first)


def test_labels_are_read_and_the_notebooks_own_figure_is_left_alone():
    own = plt.figure()
    labelled = plot_of("t.plot(x='x', y='y', title='T', ylabel='mm')")
    assert labelled[:4] == ("T", "x", "mm", ["y"])
    assert np.array_equal(labelled.lines[0], TABLE[["x", "y"]])
    with pytest.raises(AssertionError, match="needs a label on its x axis"):
        expect_labels(plot_of("plt.plot(t.y); plt.suptitle('Other words')"), labelled)
    assert plt.gcf() is own and not own.axes
    plt.close(own)
