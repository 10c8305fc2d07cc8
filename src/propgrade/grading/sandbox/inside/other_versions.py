"""Tells the errors that right code may raise only because it was written for other versions of
NumPy or pandas. The libraries give most of them no type of their own, so messages have to do."""

import re
import traceback
from collections.abc import Callable

import numpy as np

# The public names that pandas 2.2 has and pandas 3 lacks. A test compares this with both.
GONE_FROM_PANDAS = {
    *("applymap", "backfill", "bool", "dtypes", "fillna", "first", "format", "grouper", "last"),
    *("pad", "ravel", "sort", "swapaxes", "to_gbq", "view", "holds_integer", "is_boolean"),
    *("is_categorical", "is_floating", "is_integer", "is_interval", "is_numeric", "is_object"),
}
GONE_FROM_ARRAYS = {"itemset", "newbyteorder", "ptp", "tostring"}
MESSAGES = re.compile(
    r"0-dimensional arrays can be converted|0d arrays|read-only|truth value of an empty array"
    r"|deprecated|removed|no longer|3-dimensional vectors"
    r"|Series|DataFrame|NDFrame|GroupBy|String(Dtype|Array)"
    r"|unexpected keyword argument '(newshape|interpolation|delim_whitespace|infer_datetime_format"
    r"|date_parser|keep_date_col|verbose|closed|unit)'"
)


def may_be_from_other_version(error: BaseException, is_theirs: Callable[[str], bool]) -> bool:
    """`is_theirs` knows the student's file names."""
    frames = traceback.extract_tb(error.__traceback__)
    in_pandas = [frame for frame in frames if "/pandas/" in frame.filename]
    if in_pandas and is_always_an_error(in_pandas[-1]):
        return False
    if in_pandas and any(is_theirs(f.filename) for f in frames[frames.index(in_pandas[0]) :]):
        return True  # pandas called their function, and what it passes has changed
    if isinstance(error, AttributeError):
        return is_gone(error)
    if isinstance(error, KeyError):  # an integer was a position, where it was no label
        is_label = error.args and isinstance(error.args[0], str)
        return bool(in_pandas) and (not is_label or in_pandas[0].name == "get_group")
    if in_pandas:
        return isinstance(error, TypeError | ValueError | AssertionError | NotImplementedError)
    return isinstance(error, TypeError | ValueError) and bool(MESSAGES.search(str(error)))


def is_always_an_error(frame: traceback.FrameSummary) -> bool:
    """As are `and` between two columns, and a test's `assert_frame_equal` that fails."""
    return frame.name == "__bool__" or "/pandas/_testing/" in frame.filename


def is_gone(error: AttributeError) -> bool:
    owner, name = type(error.obj), error.name or ""
    if not owner.__module__.startswith("pandas"):
        return isinstance(error.obj, np.ndarray | np.generic) and name in GONE_FROM_ARRAYS
    # A column of text gave NumPy's arrays and dtypes, where it now gives pandas' own.
    was_numpys = owner.__name__.endswith(("Array", "Dtype")) and hasattr(np.ndarray, name)
    return name in GONE_FROM_PANDAS or was_numpys
