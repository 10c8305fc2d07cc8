"""Slides in Matplotlib's own windows."""

from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt

from propgrade.demo.slide import Slide, fit_to_screen, show_step


def has_screen() -> bool:
    figure = plt.figure()
    plt.close(figure)
    return figure.canvas.required_interactive_framework is not None


def present(slides: Iterable[Slide]) -> None:
    """A window per slide. The arrow keys step through an animation."""
    for slide in slides:
        fit_to_screen(slide)
        show_step(slide, 0)
        if slide.figure.canvas.manager:
            keys = " (← and → step)" if slide.steps else ""
            slide.figure.canvas.manager.set_window_title(slide.name + keys)
        if slide.steps:
            slide.figure.canvas.mpl_connect("key_press_event", stepper(slide))
    plt.show()


def stepper(slide: Slide) -> Callable[[Any], None]:
    step = 0

    def on_key(event: Any) -> None:
        nonlocal step
        step += {"right": 1, " ": 1, "left": -1}.get(event.key, 0)
        step = min(max(step, 0), slide.steps - 1)
        show_step(slide, step)
        slide.figure.canvas.draw_idle()

    return on_key
