"""Reads what a function draws as plain data, the same for pyplot, for axes and for pandas."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from propgrade.kit.wording import show


class Panel(NamedTuple):
    """One pair of axes."""

    title: str
    xlabel: str
    ylabel: str
    legend: list[str]
    xscale: str  # such as "linear" or "log"
    yscale: str
    lines: list[Any]  # each an array of rows (x, y)
    points: Any  # all that no line joins, as such an array, sorted
    bars: list[tuple[Any, float]]  # each one's name or centre, and its length
    images: list[Any]

    def __str__(self) -> str:
        data = {"lines": self.lines, "points": self.points, "bars": self.bars}
        parts = [f"the {name} {show(part)}" for name, part in data.items() if len(part)]
        return f"a plot of {' and '.join(parts) or 'something else than lines, points or bars'}"


def drawn_by(function: Callable[..., Any], *args: Any, **kwargs: Any) -> list[Panel]:
    """One for each pair of axes on which it drew."""
    with kept_figures() as figures:
        result = function(*args, **kwargs)
    returned = getattr(result, "figure", None)  # which pyplot need not know of
    if hasattr(returned, "savefig") and returned not in figures:
        figures.append(returned)
    every = (axes for figure in figures for axes in figure.axes)
    return [panel_of(a) for a in every if a.has_data() and a.get_label() != "<colorbar>"]


@contextlib.contextmanager
def kept_figures() -> Iterator[list[Any]]:
    """Those that are made meanwhile. None is shown, and the notebook's own are left alone."""
    import matplotlib.pyplot as plt

    earlier, figures = plt.get_fignums(), list[Any]()
    real = {name: getattr(plt, name) for name in ("show", "close")}

    def next_figure(*args: Any, **kwargs: Any) -> None:
        plt.figure()

    vars(plt).update(dict.fromkeys(real, next_figure))
    try:
        next_figure()
        yield figures
    finally:
        vars(plt).update(real)
        figures += [plt.figure(number) for number in plt.get_fignums() if number not in earlier]
        for figure in figures:
            plt.close(figure)


def panel_of(axes: Any) -> Panel:
    figure = axes.figure
    legends = [legend for legend in (axes.get_legend(), *figure.legends) if legend]
    titles = [axes.get_title(place) for place in ("center", "left", "right")]
    curves = [line for line in axes.lines if line.get_transform() == axes.transData]
    is_joined = {line: line.get_linestyle() not in ("None", "", " ") for line in curves}
    dots = [points_of(line) for line in curves if not is_joined[line]]
    dots += [
        c.get_offsets() for c in axes.collections if c.get_offset_transform() == axes.transData
    ]
    points = np.concatenate([np.zeros((0, 2)), *(np.ma.filled(each, np.nan) for each in dots)])
    points = points[np.isfinite(points).all(axis=1)]
    return Panel(
        "".join(titles) or figure.get_suptitle(),
        axes.get_xlabel() or figure.get_supxlabel(),
        axes.get_ylabel() or figure.get_supylabel(),
        [text.get_text() for legend in legends for text in legend.get_texts()],
        axes.get_xscale(),
        axes.get_yscale(),
        [points_of(line) for line in curves if is_joined[line]],
        points[np.lexsort(points.T[::-1])],
        list(bars_in(axes)),
        [np.ma.filled(image.get_array().astype(float), np.nan) for image in axes.images],
    )


def points_of(line: Any) -> Any:
    """A date is a number of days since 1970. pandas may have counted other periods."""
    points, formatter = np.array(line.get_xydata(), float), line.axes.xaxis.get_major_formatter()
    if type(formatter).__name__ == "TimeSeries_DateFormatter":
        ordinals = points[:, 0].astype(int)
        periods = sys.modules["pandas"].PeriodIndex.from_ordinals(ordinals, freq=line.axes.freq)
        points[:, 0] = periods.to_timestamp().to_numpy("M8[ns]").astype(float) / 86_400e9
    return points


def bars_in(axes: Any) -> Iterator[tuple[Any, float]]:
    for group in (group for group in axes.containers if hasattr(group, "orientation")):
        is_upright = group.orientation != "horizontal"
        for bar in group.patches:
            x, y = bar.get_center()
            place = place_on(axes.xaxis, x) if is_upright else place_on(axes.yaxis, y)
            yield place, float(bar.get_height() if is_upright else bar.get_width())


def place_on(axis: Any, position: float) -> Any:
    """The nearest name, on an axis of names. pandas makes names of numbers too."""
    kind = type(axis.get_major_formatter()).__name__
    if kind not in ("StrCategoryFormatter", "FixedFormatter", "FuncFormatter"):
        return float(position)
    ticks = axis.get_majorticklocs()
    names = axis.get_major_formatter().format_ticks(ticks)
    name = str(names[np.abs(ticks - position).argmin()]) if len(ticks) else str(position)
    try:
        return float(name)
    except ValueError:
        return name
