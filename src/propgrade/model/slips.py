"""The kinds of slip that a repair can mend. `pages/slips.py` puts each into words."""

from enum import StrEnum


class Slip(StrEnum):
    """The values are stored, so they never change."""

    # Within a line.
    OPERATOR = "operator"
    COMPARISON = "comparison"
    NUMBER = "number"
    VARIABLE = "variable"
    UNKNOWN_NAME = "unknown name"
    FUNCTION = "function"
    ARGUMENT = "argument"
    SHAPE = "shape"
    ORDER = "order"
    BRACKET = "bracket"
    COPY = "copy"
    DETACHED = "detached"
    TERM = "term"
    TABLE_STEP = "table step"
    SYNTAX = "syntax"
    RESERVED_WORD = "reserved word"
    MISNAMED = "misnamed"
    PARAMETER = "parameter"

    # Of a whole line.
    MISPLACED_LINE = "misplaced line"
    EXTRA_LINE = "extra line"
    FLOW = "flow"
    NO_RETURN = "no return"
    EMPTY_INPUT = "empty input"

    # Of the result.
    RESULT_SHAPE = "result shape"
    RESULT_ORDER = "result order"
    COLUMN_TYPE = "column type"
    PRECISION = "precision"
    PERCENTAGE = "percentage"
    TABLE_LAYOUT = "table layout"
