"""Code that works with NumPy 2.0 and pandas 2.2. Run as a program, it prints each result."""

import json
import warnings

SETUP = """import math
import numpy as np
import pandas as pd
t = pd.DataFrame({"town": ["b", "a", "b"], "rain": [1.0, None, 4.0], "n": [3, 1, 2]}, [7, 5, 6])
named, one = pd.Series([1, 2], ["x", "y"]), np.array([2.0])
kinds = t.assign(town=pd.Categorical(t.town, ["a", "b", "c"]))
"""
# Each leaves its result in `r`.
IDIOMS = [
    't["rain"].fillna(0, inplace=True); r = t',
    "t.rain.replace(4.0, 5.0, inplace=True); r = t",
    't["n"][5] = 9; r = t',
    't["n"].loc[5] = 9; r = t',
    "t.n.iloc[0] += 1; r = t",
    'column = t["n"]; column[5] = 9; r = t',
    'column = t["n"]; column *= 2; r = t',
    "for _, column in t.items(): column.iloc[0] = column.iloc[2]\nr = t",
    'def fill(column): column.fillna(0, inplace=True)\nfill(t["rain"]); r = t',
    't["rain"].update(pd.Series([2.0], [5])); r = t',
    "rows = t.index.to_numpy(); np.random.default_rng(0).shuffle(rows); r = rows",
    't["n"].values[0] = 9; r = t',
    "r = [c for c in t if t[c].dtype == object]",
    'r = [c for c in t if t[c].dtype == "O"]',
    "r = [c for c in t if np.issubdtype(t[c].dtype, np.number)]",
    "towns = t.town.unique(); towns.sort(); r = towns",
    't.loc[5, "town"] = 0; r = t',
    't.loc[5, "n"] = 0.5; r = t',
    "r = t.rain.astype(str).map(lambda text: text.strip())",
    'r = t.rain.astype(str) == "nan"',
    'r = kinds.groupby("town").n.sum()',
    "r = t.groupby(pd.cut(t.n, [0, 1, 2, 3, 4])).size().values",
    'r = t.astype({"town": "category"})[:1].groupby("town").size()',
    'r = kinds.pivot_table("n", "town", aggfunc="sum")',
    'r = t.groupby("town").apply(lambda g: g.head(1))',
    'r = t.groupby("town").apply(lambda g: g["town"].iloc[0])',
    'r = t.groupby("town").n.agg(np.std)',
    'r = t.groupby("town").agg({"n": [np.var]})',
    'r = np.sum(t[["n", "rain"]])',
    'r = str(t.town.replace({"a": 1, "b": 2}).dtype)',
    'r = pd.concat([pd.DataFrame(columns=["rain"]), t[["rain"]]]).dtypes',
    'r = t[["rain", "n"]].stack()',
    "r = t.rain.pct_change()",
    'r = pd.to_datetime(pd.Series(["2027-01-01"])).astype("int64")',
    'r = t[["n"]].applymap(str)',
    'r = t.rain.fillna(method="ffill")',
    'r = t.groupby("town").rain.fillna(0)',
    'r = pd.to_numeric(t.town, errors="ignore")',
    'r = pd.date_range("2027-01-01", periods=2, freq="M").day',
    "r = pd.unique([1, 1, 2])",
    "r = pd.value_counts(t.town)",
    "r = named[0]",
    "r = named.ravel()",
    "r = float(t.n[t.n == 1])",
    "r = t.n.gt(1) & [True, False, True]",
    "named[0] = 5; r = named",
    "for i in range(2): named[i] = 0\nr = named",
    'r = t.groupby(["town"]).get_group("a")',
    'r = [x is None for x in pd.Series(["a", None])]',
    "r = ~t.n.gt(1).shift().fillna(False)",
    "r = t.rain.astype(str).str.len()",
    "r = t.rain.argsort()",
    "r = isinstance(t.town.unique(), np.ndarray)",
    'r = pd.to_datetime(pd.Series(["2027-01-01"])).dtype == "datetime64[ns]"',
    "r = np.nonzero(one[0])",
    "r = float(one)",
    "r = math.exp(one)",
    "r = np.zeros(2); r[0] = one",
    "r = np.sum(x for x in one)",
    "r = bool(one[:0])",
    "r = np.in1d(one, [2])",
    "r = np.trapz([1, 2])",
    "r = np.reshape(one, newshape=(1, 1))",
    'r = np.percentile(one, 50, interpolation="lower")',
]


def result_of(idiom):
    names = {}
    with warnings.catch_warnings(action="ignore"):
        exec(compile(SETUP + idiom, "<ipython-input-1>", "exec"), names)
    result = names["r"]
    result = result.to_dict() if hasattr(result, "to_dict") else result
    return repr(result.tolist() if hasattr(result, "tolist") else result)


def public_names():
    import pandas as pd

    groups = pd.DataFrame({"a": [1], "b": [2]}).groupby("a")
    classes = pd.DataFrame, pd.Series, pd.Index, type(groups), type(groups.b)
    return [[name for name in dir(each) if name[0] != "_"] for each in classes]


if __name__ == "__main__":
    print(json.dumps({"results": [*map(result_of, IDIOMS)], "names": public_names()}))
