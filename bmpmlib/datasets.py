"""The bundled data sets, and the one preprocessing step of every experiment."""

from importlib.resources import files

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from bmpmlib.columns import ColumnKinds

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
