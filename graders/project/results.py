"""The plot, the stored results and the two choices."""

from graders.project.data import tidy
from graders.project.models import error, kl
from propgrade.author import CodeQuestion, MultipleChoice, StoredAnswer
from reference import project as reference

PIPELINE = [tidy, kl, error]

curves = CodeQuestion(
    reference.error_curves,
    points=3,
    rubric={
        "All three methods are plotted against m.": 1,
        "Both axes are labelled, and a legend names the methods.": 1,
        "Errors of 0.07 and 0.09 can be told apart, as on a logarithmic axis.": 1,
    },
    builds_on=PIPELINE,
)

best_m = StoredAnswer("best_m", reference.best_m, points=1, builds_on=PIPELINE)
best_m.mistake("the most features", "More features did not help to the end. See the last row.", 56)
best_m.mistake(
    "a position",
    "That is the row's position. idxmin gives its label, m, where argmin gives the position.",
    10,
    worth=0.5,
)

best_error = StoredAnswer(
    "best_error", reference.best_error, points=1, builds_on=[*PIPELINE, best_m]
)
best_error.variation("as the table prints it", 0.0644)


@best_error.mistake("accuracy", "That is the share read rightly. Store the error.", worth=0.5)
def accuracy() -> float:
    return 1 - reference.best_error()


j2_and_error = MultipleChoice(
    "j2_and_error",
    [
        "Exactly: of any two sets of features, the one with the higher $J_2$ has the lower error.",
        "Exactly for a fixed method, but not between two methods.",
        "Roughly: the error mostly falls as $J_2$ rises, with exceptions both within a method and "
        "between methods.",
        "Not at all: the error rises about as often as it falls when $J_2$ rises.",
    ],
    answer="c",
    points=1,
)
j2_and_error.mistake("an exact guide", "Compare K-L with scatter extraction at m = 2.", "a")
j2_and_error.mistake("exact within a method", "Follow K-L down the last rows of both tables.", "b")

what_leaks = MultipleChoice(
    "what_leaks",
    [
        "With K-L, the held-out pixels help to choose the mean and the axes.",
        "With K-L, the held-out labels help to choose the axes.",
        "Nothing leaks, since the machine's weights are fitted to the training folds alone.",
        "With scatter extraction, the held-out labels help to choose the axes.",
        "With selection, nothing leaks, since pixels are only kept or dropped.",
    ],
    answer=["a", "d"],
    points=2,
)
what_leaks.mistake("only labels leak", "K-L uses no labels, but it does learn from pixels.", ["d"])
