"""A function that students write to draw a plot."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from hypothesis.strategies import SearchStrategy

from propgrade.author import laws
from propgrade.author.exercise import as_answer
from propgrade.author.forms import parameters_of
from propgrade.author.kinds.function import FunctionExercise
from propgrade.kit.figures import Panel
from propgrade.kit.forms import Form, PlotForm
from propgrade.kit.plots import draws_the_examples, expect_labels, expect_same_data
from propgrade.kit.subjects import Invoke, Subject
from propgrade.kit.trial import Case

CASES = 16  # a figure takes a thousand times as long as most calls


class Plot(FunctionExercise):
    """A law that calls it gets what it drew, as a `Panel`, whatever it returns.

    panels: how many pairs of axes it draws on. With several, a law gets a tuple of them.

    The other options are those of `Exercise`. The usual laws compare the data and the labels.
    """

    is_single_call = False  # its result is read from the figure, so nothing can mend or pass it on
    check_on_examples = staticmethod(draws_the_examples)

    def __init__(self, reference: Callable[..., Any], *, panels: int = 1, **options: Any) -> None:
        self.panels = panels
        super().__init__(reference, **options)
        self.essence = self.essence or data_of

    def form_of(self, reference: Any, returns: str | Mapping[str, str], may_be_none: bool) -> Form:
        return PlotForm(parameters_of(reference), "plot: object", panels=self.panels)

    def add_usual_laws(self, given: SearchStrategy[Case], points: float) -> None:
        def plots(subject: Subject, case: Case) -> tuple[Any, Any]:
            return laws.call(self, subject, case), laws.call(self, self.model(), case)

        def shows_the_data(subject: Subject, /, **case: Any) -> None:
            """The plot shows the right data."""
            expect_same_data(*plots(subject, case))

        def has_labels(subject: Subject, /, **case: Any) -> None:
            """The plot is labelled."""
            expect_labels(*plots(subject, case))

        quarter = round(points / 4, 6)
        data = laws.declare(self, shows_the_data, round(points - quarter, 6), given, cases=CASES)
        data.tolerance = 0.0  # so that the student's check has the right plots to compare with
        laws.declare(self, has_labels, quarter, given, cases=2, weak=True)

    def idle_answers(self, first_results: Mapping[str, Any]) -> Iterator[tuple[str, Invoke]]:
        yield "drawing nothing", as_answer(lambda *args, **kwargs: [])
        for law, result in first_results.items():
            panels = list(result) if self.panels > 1 else [result]
            yield f"the plot that starts {law}", as_answer(lambda *_, p=panels, **__: p)

    def with_parts_changed(self, result: Any, change: Callable[[Any], Any]) -> Any:
        """Its lines and its points."""
        return [p._replace(lines=[*map(change, p.lines)], points=change(p.points)) for p in result]


def data_of(plot: Any, *args: Any, **kwargs: Any) -> list[Any]:
    """A mistake is the same whatever the labels say."""
    panels = [plot] if isinstance(plot, Panel) else plot
    return [(panel.lines, panel.points, panel.bars, panel.images) for panel in panels]
