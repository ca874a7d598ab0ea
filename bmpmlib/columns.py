"""Decide whether each column of a table holds numbers or categories."""

import re
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data

# What pandas' infer_dtype calls the columns that we take as numbers, and as times.
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
_TIMES = ("date", "time", "period")
# Digits with only signs, separators and perhaps a unit: 1,5 or $12 or 3 kg or 2020-01-31.
_NUMERAL = re.compile(r"\W*\d[\d\WETZe]*(\s\w+)?")


class ColumnKinds(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Make each column floats or text, and hold new rows to what was decided in ``fit``."""

    def fit(self, X: Any, y: Any = None) -> Self:
        table = self._table(X, reset=True)
        self.numeric_ = [_is_numeric(column) for _, column in table.items()]
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        table = self._table(X, reset=False)
        columns = {
            name: _numbers(column) if numeric else _text(column)
            for (name, column), numeric in zip(table.items(), self.numeric_, strict=True)
        }
        return pd.DataFrame(columns).set_axis(table.index)

    def _table(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if sparse.issparse(X):
            raise ValueError("X is sparse. Pass X.toarray(), or skip the preprocessor.")
        # Names as text: scikit-learn would take a column named 3 for the fourth column.
        table = pd.DataFrame(X).rename(columns=str)
        return validate_data(self, table, reset=reset, skip_check_array=True)


def _is_numeric(column: pd.Series) -> bool:
    """Whether a column holds numbers or categories. Refuse one that seems to be neither."""
    kind = pd.api.types.infer_dtype(column)
    if kind in _NUMBERS or kind == "categorical":
        return kind in _NUMBERS
    values = _text(column).dropna()
    distinct = values.unique().tolist()
    if kind.startswith(_TIMES):
        cause = "holds dates or times. Derive a number, such as an age in days, or drop it"
    elif 2 * sum(bool(_NUMERAL.fullmatch(value)) for value in distinct) > len(distinct):
        words = [value for value in distinct if not _NUMERAL.fullmatch(value)]
        cause = (
            f"looks like numbers or dates, but has the text {(words or distinct)[0]!r}. "
            "Convert it with pd.to_numeric, or with read_csv's na_values, decimal, "
            "thousands or parse_dates"
        )
    elif len(distinct) > max(20, len(values) / 2):
        cause = f"has {len(distinct)} different values, like an identifier. Drop it"
    else:
        return False
    raise ValueError(
        f'Column {column.name!r} {cause}. If it holds categories, use .astype("category").'
    )


def _numbers(column: pd.Series) -> np.ndarray:
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    wrong = column.notna().to_numpy() & ~np.isfinite(numbers)
    if wrong.any():
        raise ValueError(
            f"Column {column.name!r} must hold finite numbers, but has "
            f"{str(column[wrong].iloc[0])!r}. Correct such cells, or make them NaN."
        )
    return numbers


def _text(column: pd.Series) -> pd.Series:
    # One missing cell makes pandas read the code 1 as 1.0; it is still the same category.
    codes, values = pd.factorize(column)
    names = [str(value).strip().removesuffix(".0") or np.nan for value in values]
    return pd.Series(np.array([*names, np.nan], dtype=object)[codes], dtype=object)
