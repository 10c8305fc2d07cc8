"""pandas' values as plain data, and back. Only the types named here are ever rebuilt."""

import datetime
import re
import warnings
import zoneinfo
from typing import Any

import numpy as np

MARK = "#pandas"  # starts each column and each scalar, so that a message's can be counted
MOST_MARKS = 20_000
MOST_ROWS = 4_000_000
NAMED_DTYPE = re.compile(
    r"U?Int(8|16|32|64)|Float(32|64)|boolean|str|string|period\[[\w-]{1,9}\]"
    r"|interval\[(int64|float64), (left|right|both|neither)\]"
)


def flatten(value: Any) -> tuple[Any, ...] | None:
    """None if it is neither a table nor something that a table holds. Raises TypeError."""
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        columns = [flat_column(column) for _, column in value.items()]
        return MARK, "DataFrame", flat_index(value.index), flat_index(value.columns), columns
    if isinstance(value, pd.Series):
        return MARK, "Series", flat_index(value.index), value.name, flat_column(value)
    if isinstance(value, pd.Index):
        return MARK, "Index", flat_index(value)
    if value is pd.NA or value is pd.NaT:
        return MARK, "NA" if value is pd.NA else "NaT"
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return MARK, "time", flat_column(pd.Series([value]))
    if isinstance(value, pd.Interval):
        return MARK, "Interval", value.left, value.right, value.closed
    if isinstance(value, pd.Period):
        return MARK, "Period", value.ordinal, value.freqstr
    return None


def flat_index(index: Any) -> tuple[Any, ...]:
    if type(index).__name__ == "RangeIndex":
        return "range", index.name, index.start, index.stop, index.step
    levels = [flat_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return "levels", list(index.names), levels


def flat_column(column: Any) -> tuple[Any, ...]:
    dtype, values = column.dtype, column.array
    if isinstance(dtype, np.dtype):
        return MARK, "numpy", column.to_numpy()
    if dtype.name == "category":
        return MARK, "category", values.codes, flat_index(dtype.categories), bool(dtype.ordered)
    if zone := getattr(dtype, "tz", None):
        offset = zone.utcoffset(None)  # None where it changes with the season
        name = str(zone) if offset is None else int(offset.total_seconds())
        return MARK, "zoned", values.tz_convert(None).to_numpy(), name
    if NAMED_DTYPE.fullmatch(str(dtype)):
        gaps = zip(column.tolist(), values.isna())
        return MARK, "named", str(dtype), [None if is_gap else item for item, is_gap in gaps]
    raise TypeError(f"a column of type {dtype}")


def rebuild(flat: Any) -> Any:
    """Raises ValueError, whatever is wrong with it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return rebuild_value(flat)
    except Exception as error:
        raise ValueError(f"not a table: {error}") from None


def rebuild_value(flat: Any) -> Any:
    import pandas as pd

    match flat if flat[0] == MARK else None:
        case _, "DataFrame", rows, names, list(columns):
            index, arrays = rebuild_index(rows), list(map(rebuild_column, columns))
            if any(array.shape != index.shape for array in arrays):
                raise ValueError("columns of different lengths")
            # Only a Series keeps pandas from guessing a type for a column of objects.
            arrays = [pd.Series(a, dtype=object) if a.dtype == object else a for a in arrays]
            table = pd.DataFrame(dict(enumerate(arrays)), pd.RangeIndex(len(index)), copy=False)
            table.index, table.columns = index, rebuild_index(names)
            return table
        case _, "Series", rows, name, column:
            values = rebuild_column(column)
            return pd.Series(values, rebuild_index(rows), values.dtype, name, copy=False)
        case _, "Index", index:
            return rebuild_index(index)
        case _, "NA" | "NaT" as name:
            return getattr(pd, name)
        case _, "time", column:
            return pd.Series(rebuild_column(column))[0]
        case _, "Interval", left, right, str(closed):
            return pd.Interval(left, right, closed)
        case _, "Period", int(ordinal), str(frequency) if len(frequency) < 10:
            return pd.Period(ordinal=ordinal, freq=frequency)
    raise ValueError("no such value")


def rebuild_index(flat: Any) -> Any:
    import pandas as pd

    match flat:
        case "range", name, int(start), int(stop), int(step):
            if len(range(start, stop, step)) <= MOST_ROWS:
                return pd.RangeIndex(start, stop, step, name=name)
        case "levels", [name], [column]:
            values = rebuild_column(column)
            return pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
        case "levels", list(names), list(columns):
            levels = [rebuild_index(("levels", [None], [column])) for column in columns]
            return pd.MultiIndex.from_arrays(levels, names=names)
    raise ValueError("no such index")


def rebuild_column(flat: Any) -> Any:
    import pandas as pd

    match flat if flat[0] == MARK else None:
        case _, "numpy", np.ndarray() as values:
            return values.reshape(len(values)).copy()
        case _, "category", np.ndarray() as codes, categories, bool(is_ordered):
            dtype = pd.CategoricalDtype(rebuild_index(categories), is_ordered)
            return pd.Categorical.from_codes(codes.copy(), dtype=dtype)
        case _, "zoned", np.ndarray() as values, str() | int() as name:
            if isinstance(name, str):
                zone: datetime.tzinfo = zoneinfo.ZoneInfo(name)
            else:
                zone = datetime.timezone(datetime.timedelta(seconds=name))
            return pd.DatetimeIndex(values.copy(), tz="UTC").tz_convert(zone).array
        case _, "named", "str", list(items) if pd.__version__.startswith("2."):
            return np.array([np.nan if item is None else item for item in items], dtype=object)
        case _, "named", str(name), list(items) if NAMED_DTYPE.fullmatch(name):
            return pd.array(items, dtype=name)
    raise ValueError("no such column")
