from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from bmpmlib import datasets

DATA = files("bmpmlib.data")


def documented():
    """The first table of the data's README: a name, a label and five counts."""
    lines = DATA.joinpath("README.md").read_text(encoding="utf-8").splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if line.startswith('| `"')]
    return {name.strip('`"'): cells for name, *cells in rows}


def test_the_readme_lists_every_set():
    assert tuple(documented()) == datasets.NAMES


@pytest.mark.parametrize("name", datasets.NAMES)
def test_each_set_matches_the_readme(name):
    label, *counts = documented()[name]
    X, y = datasets.load(name)
    found = [*X.shape, y.sum(), X.isna().sum().sum(), X.duplicated().sum()]
    assert found == [int(count.replace(",", "")) for count in counts]
    assert "class" not in X and X.index.equals(y.index)
    original = datasets.load(name, original_labels=True)[1]
    assert np.array_equal(original.astype(str) == label.strip("`"), y)


def test_ten_files_are_shipped():
    assert sum(file.name.endswith(".csv") for file in DATA.iterdir()) == 10


@pytest.mark.parametrize(
    ("name", "shape", "minority"),
    [("audiology", (226, 69), 20), ("glass", (214, 9), 29), ("hepatitis", (155, 19), 32)],
)
def test_three_sets_match_table_two_of_the_paper(name, shape, minority):
    X, y = datasets.load(name)
    assert (X.shape, y.sum()) == (shape, minority)


def test_the_readings_of_audiology_differ_only_in_their_labels():
    (X, noise), (same, normal) = map(datasets.load, ["audiology", "audiology-normal-ear"])
    assert X.equals(same) and not (noise & normal).any()
    assert normal[:200].sum() == 20


def test_the_stand_in_is_magic_with_fewer_hadrons():
    X, y = datasets.load("rooftop-stand-in")
    magic, hadron = datasets.load("magic")
    assert np.array_equal(X[y == 0], magic[hadron == 0])
    assert set(map(tuple, X[y == 1].values)) <= set(map(tuple, magic[hadron == 1].values))
    assert y.mean() == pytest.approx(781 / 17_829, abs=1e-4)  # the paper's rooftop share
    assert X.equals(datasets.load("rooftop-stand-in")[0])


def test_only_impossible_zeros_in_pima_become_missing():
    X, _ = datasets.load("pima")
    with DATA.joinpath("pima.csv").open("rb") as stream:
        raw = pd.read_csv(stream).drop(columns="class")
    assert np.array_equal(X.fillna(0), raw)
    assert list(X.columns[(X == 0).any()]) == ["pregnant"]


def test_transfusion_has_a_redundant_column():
    X, _ = datasets.load("transfusion")
    assert (X["total"] == 250 * X["frequency"]).all()


def test_editing_a_loaded_set_does_not_change_the_next_load():
    X, _ = datasets.load("glass")
    X.iloc[0, 0] = -1
    assert datasets.load("glass")[0].iloc[0, 0] > 1


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match="no data set 'rooftop'.*rooftop-stand-in"):
        datasets.load("rooftop")


@pytest.mark.parametrize("name", datasets.NAMES)
def test_the_preprocessor_standardises_every_set(name):
    X, _ = datasets.load(name)
    before = X.copy()
    Z = datasets.preprocessor().fit_transform(X)
    assert np.allclose(Z.mean(axis=0), 0) and np.allclose(Z.std(axis=0), 1)
    assert X.equals(before)


def test_the_preprocessor_learns_from_the_training_rows_only():
    train = pd.DataFrame({"size": [1, 2, 9, np.nan], "kind": ["a", "b", "a", None]})
    new = pd.DataFrame({"size": [np.nan, 1000], "kind": [None, "unseen"]})
    step = datasets.preprocessor().fit(train)
    unscaled = step[-1].inverse_transform(step.transform(new))
    assert np.allclose(unscaled, [[2, 0, 0, 1], [1000, 0, 0, 0]])


def test_the_preprocessor_survives_a_column_with_no_values():
    X = pd.DataFrame({"empty": [np.nan, np.nan], "size": [1.0, 3.0]})
    assert np.array_equal(datasets.preprocessor().fit_transform(X), [[0, -1], [0, 1]])
