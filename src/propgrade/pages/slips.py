"""Each kind of slip, in words that do not give the edit away."""

from collections.abc import Iterable

from propgrade.model.slips import Slip

WORDS: dict[str, str] = {
    Slip.OPERATOR: "an operator or a sign",
    Slip.COMPARISON: "a comparison or a condition",
    Slip.NUMBER: "a number, or a count that is off by one",
    Slip.VARIABLE: "a variable used in place of another",
    Slip.UNKNOWN_NAME: (
        "a name that is misspelt, or that belongs to the notebook and not to the function"
    ),
    Slip.FUNCTION: "the choice of a function",
    Slip.ARGUMENT: "an argument of a call",
    Slip.SHAPE: "a shape, an axis or an index",
    Slip.ORDER: "the order of two things",
    Slip.BRACKET: "the place of a bracket",
    Slip.COPY: "an array or list that is shared, or that holds whole numbers",
    Slip.DETACHED: "a value through which no gradient can flow",
    Slip.TERM: "a term or a factor, missing or in excess",
    Slip.TABLE_STEP: "a step that is missing from the work on a table",
    Slip.SYNTAX: "a syntax error: a colon, a bracket, a comma or the indentation",
    Slip.RESERVED_WORD: "a variable whose name Python keeps for itself, such as `lambda`",
    Slip.MISNAMED: "its name",
    Slip.PARAMETER: "the name of a parameter, which must be as in the handout",
    Slip.MISPLACED_LINE: "a line in the wrong place, or indented wrongly",
    Slip.EXTRA_LINE: "a line that should not be there",
    Slip.FLOW: "where a loop or a branch ends",
    Slip.NO_RETURN: "a `return` that is missing",
    Slip.EMPTY_INPUT: "an empty input",
    Slip.RESULT_SHAPE: "the shape or the container of the result",
    Slip.RESULT_ORDER: "the order of the result's parts",
    Slip.COLUMN_TYPE: "the type of what a column holds",
    Slip.PRECISION: "a result that is slightly off, as after rounding or adding a tiny number",
    Slip.PERCENTAGE: "a percentage in place of a fraction, or the reverse",
    Slip.TABLE_LAYOUT: "the index, the order of the columns, or their types",
}


def slips_in_words(slips: Iterable[str]) -> str:
    return "; and ".join(WORDS.get(slip, slip) for slip in slips)
