"""A slide, and how its figure is made to fill a screen and be read from the back row."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Bbox

INCHES = 9.6, 5.4  # 16:9, and small, so that lines and markers are bold once it is enlarged
LABEL_POINTS, TITLE_POINTS = 11, 13  # the least sizes: 31 and 36 pixels on a screen 1080 high


@dataclass
class Slide:
    """A figure to project. With `steps`, `draw(k)` redraws it for any step k, in any order."""

    name: str
    figure: Figure
    steps: int = 0
    draw: Callable[[int], Any] = lambda step: None


def show_step(slide: Slide, step: int) -> None:
    if slide.steps:
        slide.draw(step)
    for ax in slide.figure.axes:
        ax.tick_params(labelsize=LABEL_POINTS)  # also for ticks that are not made yet
        ax.title.set_fontsize(max(TITLE_POINTS, float(ax.title.get_fontsize())))
    for text in slide.figure.findobj(Text):
        text.set_fontsize(max(LABEL_POINTS, float(text.get_fontsize())))


def fit_to_screen(slide: Slide) -> None:
    """The axes get places that suit the first step and the last, and then keep still."""
    figure, places = slide.figure, []
    for ax in filter(has_equal_scales, figure.axes):
        ax.set_aspect("equal")  # so that right angles stay right
    figure.set_size_inches(INCHES)
    figure.set_layout_engine("none")
    if not put_in_grid(figure):
        return
    for step in {0, max(slide.steps - 1, 0)}:
        show_step(slide, step)
        ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.1).execute(figure)
        places.append({ax: ax.get_position(original=True) for ax in figure.axes})
    for ax, last in places[-1].items():
        ax.set_position(Bbox.intersection(places[0].get(ax, last), last) or last)


def has_equal_scales(ax: Axes) -> bool:
    is_linear = ax.get_xscale() == ax.get_yscale() == "linear"
    across, up = ax.viewLim.width / ax.bbox.width, ax.viewLim.height / ax.bbox.height
    return is_linear and math.isclose(across, up)


def put_in_grid(figure: Figure) -> bool:
    """Matplotlib lays out only axes in a grid. False if these were placed in some other way."""
    if any(ax.get_subplotspec() for ax in figure.axes):
        return True
    boxes = {ax: ax.get_position(original=True) for ax in figure.axes}
    columns = sorted({(box.x0, box.width) for box in boxes.values()})
    rows = sorted({(box.y0, box.height) for box in boxes.values()}, reverse=True)
    overlap = any(one.fully_overlaps(other) for one, other in combinations(boxes.values(), 2))
    if not boxes or overlap or len(rows) * len(columns) != len(boxes):
        return False
    grid = figure.add_gridspec(
        len(rows),
        len(columns),
        width_ratios=[width for _, width in columns],
        height_ratios=[height for _, height in rows],
    )
    for ax, box in boxes.items():
        row, column = rows.index((box.y0, box.height)), columns.index((box.x0, box.width))
        ax.set_subplotspec(grid[row, column])
        ax.set_in_layout(True)
    return True
