"""Shows a course's demo in a window, or writes it to files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure


@dataclass
class Slide:
    """A figure to project. With `steps`, `draw(k)` redraws it for any step k, in any order."""

    name: str
    figure: Figure
    steps: int = 0
    draw: Callable[[int], Any] = lambda step: None


def save(slides: Iterable[Slide], folder: Path) -> list[Path]:
    """A PNG of each slide, and for an animation a page with step buttons too."""
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for slide in slides:
        if slide.steps:
            animation = FuncAnimation(slide.figure, slide.draw, slide.steps, init_func=list)
            files.append(folder / f"{slide.name}.html")
            files[-1].write_text(animation.to_jshtml(fps=2, default_mode="once"), "utf-8")
        files.append(folder / f"{slide.name}.png")
        slide.figure.savefig(files[-1], dpi=130)
        plt.close(slide.figure)
    return files


def has_screen() -> bool:
    figure = plt.figure()
    plt.close(figure)
    return figure.canvas.required_interactive_framework is not None


def present(slides: Iterable[Slide]) -> None:
    """A window per slide. The arrow keys step through an animation."""
    for slide in slides:
        if slide.figure.canvas.manager:
            keys = " (← and → step)" if slide.steps else ""
            slide.figure.canvas.manager.set_window_title(slide.name + keys)
        if slide.steps:
            slide.draw(0)
            slide.figure.canvas.mpl_connect("key_press_event", stepper(slide))
    plt.show()


def stepper(slide: Slide) -> Callable[[Any], None]:
    step = 0

    def on_key(event: Any) -> None:
        nonlocal step
        step += {"right": 1, " ": 1, "left": -1}.get(event.key, 0)
        step = min(max(step, 0), slide.steps - 1)
        slide.draw(step)
        slide.figure.canvas.draw_idle()

    return on_key
