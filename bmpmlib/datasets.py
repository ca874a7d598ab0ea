"""The bundled data sets, and the one preprocessing step of every experiment."""

import re
from importlib.resources import files
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.validation import validate_data

# name: (file, label of the minority class)
_SETS = {
    "audiology": ("audiology", "cochlear_poss_noise"),
    "audiology-normal-ear": ("audiology", "normal_ear"),
    "glass": ("glass", 7),
    "hepatitis": ("hepatitis", "died"),
    "recidivism": ("recidivism", "returned"),
    "rooftop-stand-in": ("magic", "hadron"),
    "magic": ("magic", "hadron"),
    "haberman": ("haberman", "died"),
    "transfusion": ("transfusion", "donated"),
    "pima": ("pima", "diabetic"),
    "phoneme": ("phoneme", "oral"),
    "letter": ("letter", "A"),
}
NAMES = tuple(_SETS)

_NEVER_ZERO_IN_PIMA = ["glucose", "pressure", "triceps", "insulin", "mass"]
_STAND_IN_MINORITY = 565  # 4.4% of the rows, the share of rooftops in the paper's data

# What pandas' infer_dtype calls the columns that we take as numbers, and as times.
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
_TIMES = ("date", "time", "period")
# Digits with only signs, separators and perhaps a unit: 1,5 or $12 or 3 kg or 2020-01-31.
_NUMERAL = re.compile(r"\W*\d[\d\WETZe]*(\s\w+)?")


def load(name: str, *, original_labels: bool = False) -> tuple[pd.DataFrame, pd.Series]:
    """Load a bundled data set, unscaled, with missing cells as NaN.

    Parameters
    ----------
    name : str
        One of ``datasets.NAMES``.
    original_labels : bool, default=False
        Return the file's own labels, in place of 1 for the minority and 0 for the rest.

    Returns
    -------
    X : DataFrame of shape (n_rows, n_features)
    y : Series of shape (n_rows,)

    Examples
    --------
    >>> from bmpmlib import datasets
    >>> X, y = datasets.load("glass")
    >>> X.shape, int(y.sum())
    ((214, 9), 29)
    """
    if name not in _SETS:
        raise ValueError(f"There is no data set {name!r}. Choose from {', '.join(NAMES)}.")
    file, minority = _SETS[name]
    with files("bmpmlib.data").joinpath(f"{file}.csv").open("rb") as stream:
        X = pd.read_csv(stream)
    if name == "pima":
        X[_NEVER_ZERO_IN_PIMA] = X[_NEVER_ZERO_IN_PIMA].replace(0, np.nan)
    if name == "rooftop-stand-in":
        # RandomState, because NumPy promises that its stream will never change.
        shuffled = np.random.RandomState(0).permutation(X.index[X["class"] == minority])
        X = X.drop(shuffled[_STAND_IN_MINORITY:]).reset_index(drop=True)
    labels = X.pop("class")
    return X, labels if original_labels else (labels == minority).astype(int)


def preprocessor() -> Pipeline:
    """Return an unfitted step that turns a DataFrame or array into standardised numbers.

    Booleans count as numbers, and a missing number becomes its column's median. Text and
    ``category`` columns are one-hot encoded, without their outer spaces. "Missing" is a
    category of its own, and a category that was not seen in training matches none. Put the
    step in a pipeline, so that it is fitted on training rows only.

    Dates, identifiers and numbers stored as text are refused, because they would become
    a category for each value. To have just that, give the column the ``category`` dtype.

    Examples
    --------
    >>> from bmpmlib import datasets
    >>> X, y = datasets.load("hepatitis")
    >>> datasets.preprocessor().fit_transform(X).shape
    (155, 19)
    """
    impute = SimpleImputer(strategy="median", keep_empty_features=True)
    encode = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (impute, make_column_selector(dtype_include="number")),
        (encode, make_column_selector(dtype_exclude="number")),
        verbose_feature_names_out=False,
    )
    return make_pipeline(ColumnKinds(), columns, StandardScaler())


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
