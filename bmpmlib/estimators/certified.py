"""A threshold for any classifier, with finite-sample guarantees."""

from __future__ import annotations

import warnings
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags, indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.validation import check_is_fitted, validate_data

from bmpmlib.checks import Array, Index, Mask, check_count, check_probability
from bmpmlib.estimators.base import GuaranteeWarning, MinorityClassifier, all_or_nothing
from bmpmlib.estimators.labels import (
    choose_minority,
    known_labels,
    read_labels,
    two_classes,
)
from bmpmlib.estimators.wrapped import (
    aimed_copy,
    check_wrappable,
    fit_on,
    named_minority,
    scores_for,
)
from bmpmlib.heldout.binomial import per_cent
from bmpmlib.heldout.calibration import Need, hold_out, one_row_per_case
from bmpmlib.heldout.certificate import Audit, Certificate
from bmpmlib.heldout.copies import cases_of_table
from bmpmlib.heldout.promises import Floors, HeldOut, by_row_too, certify


class CertifiedThreshold(MinorityClassifier):
    """Set a classifier's threshold so that specificity, recall or precision is certified.

    Some rows are held out, the classifier is fitted on the others, and the threshold is
    set from the held-out scores. With probability at least ``confidence`` over the draw of
    those rows, no floor that it certifies is broken, whatever the distribution and whatever
    the classifier. Floors that the rows cannot support are refused.

    Parameters
    ----------
    estimator : classifier with ``decision_function`` or ``predict_proba``
        It receives X as given, so a pipeline may take text and missing cells. It is never
        refitted after the threshold is set. A ``BMPM`` left at ``beta0="mpm"`` is fitted
        for the floor on specificity, if there is one. A ``FrozenEstimator`` is not fitted
        at all: every row given is held out, and a class with no floor may be absent.
    beta0 : float, optional
        The floor on specificity. With no floor named, it is 0.95.
    alpha0 : float or "max", optional
        The floor on recall. ``"max"`` certifies the largest that the other floors leave.
        Alone, a floor on recall gets the highest threshold that keeps it; in all other
        cases the threshold is the lowest that keeps every floor.
    precision : float, optional
        The floor on precision. It holds only while the minority is as common as in X.
    confidence : float, default=0.95
        For all the floors together, which share the risk equally. Alone, a floor of 0.95
        needs 59 held-out rows of its class, and a floor of 0.99 needs 299.
    calibration_size : "auto", float or int, default="auto"
        The share, or the number, of rows to hold out: of each class that has a floor or,
        with ``precision``, of all rows. ``"auto"`` is up to two thirds of the majority
        (half, if its groups hold minority rows too) and half of any others; a third with
        ``shuffle=False``; or more if a floor needs more.
    shuffle : bool, default=True
        False holds out the last rows, of both classes, and trains on the earlier ones.
        A group is as late as one of its rows, drawn at random.
    pos_label : label, optional
        The minority class: by default the one that a wrapped ``BMPM`` or ``CQEnsemble``
        names, or else the rarer in y. Near a tie, see the rules for labels.
    random_state : int, Generator or None, default=0
        Seeds the choice of rows, and any part of ``estimator`` that has no seed.

    Attributes
    ----------
    certificate_ : Certificate
        What is promised. It prints as a sentence.
    estimator_ : classifier
        The fitted copy of ``estimator``.
    threshold_ : float
        A row is flagged when its ``minority_score`` is above this. (``decision_function``
        has the threshold taken off already.)
    calibration_rows_ : array of int
        The positions in X of the rows that set the threshold.
    classes_, pos_label_
        The two labels, sorted, and the one treated as the minority.

    Notes
    -----
    The certificate assumes that the held-out rows are independent draws from the population
    that the model will meet, and that they had no part in fitting or choosing it. So put
    preprocessing, resampling and tuning inside ``estimator``, give a ``FrozenEstimator``
    rows that it has never seen, and do not pick among seeds. If the population may drift,
    ``audit`` it on new rows.

    Examples
    --------
    >>> from bmpmlib import BMPM, CertifiedThreshold, datasets
    >>> X, y = datasets.load("letter")
    >>> model = CertifiedThreshold(BMPM(), beta0=0.9, alpha0="max").fit(X[::2], y[::2])
    >>> model.certificate_.alpha > 0.85
    True
    >>> model.audit(X[1::2], y[1::2]).holds
    True
    """

    __metadata_request__fit = {"groups": True}

    def __init__(
        self,
        estimator: Any,
        *,
        beta0: float | None = None,
        alpha0: float | str | None = None,
        precision: float | None = None,
        confidence: float = 0.95,
        calibration_size: float | str = "auto",
        shuffle: bool = True,
        pos_label: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.beta0 = beta0
        self.alpha0 = alpha0
        self.precision = precision
        self.confidence = confidence
        self.calibration_size = calibration_size
        self.shuffle = shuffle
        self.pos_label = pos_label
        self.random_state = random_state

    @all_or_nothing
    def fit(
        self, X: Any, y: Any, groups: ArrayLike | None = None, **fit_params: Any
    ) -> CertifiedThreshold:
        """Fit the classifier, and then the threshold.

        Rows with the same entry in ``groups`` may depend on each other. A group is held
        out whole and lends one row to each count, so the floors hold for a random row of a
        new group. Without groups, rows that look copied are treated so, and each floor
        must also hold with the rows counted separately.

        ``fit_params``, such as ``sample_weight``, go to the estimator's ``fit``, and so do
        the groups if it can use them. The certificate itself counts every row alike.
        """
        # 1. Check the input, and find which rows are one case.
        floors = self._check_parameters()
        (X,) = indexable(X)
        validate_data(self, X, skip_check_array=True)
        is_minority = self._read_classes(y, _length(X), floors)
        case = cases_of_table(X, is_minority, groups)

        # 2. Hold out whole cases. The floors share the risk.
        rng = self._generator()
        each = 1 - (1 - self.confidence) / len(floors)
        size = None if self._frozen else self.calibration_size
        needs = self._needs(floors, is_minority, case)
        held, train = hold_out(needs, case, size, each, self.shuffle, rng)

        # 3. Fit the classifier on the other cases.
        self.estimator_ = self.estimator
        if not self._frozen:
            seed, floor = int(rng.integers(2**31)), floors.get("specificity")
            self.estimator_ = aimed_copy(self.estimator, self.pos_label_, floor, seed)
            fit_on(self.estimator_, X, y, is_minority, train, groups, fit_params)

        # 4. Set the threshold from the held-out scores, and record what it promises.
        scores = scores_for(self.estimator_, X, self.pos_label_)
        counted = {name: HeldOut(scores[r], is_minority[r]) for name, r in held.items()}
        rows = np.concatenate([*held.values()])
        shared = np.bincount(case[rows]).max() > 1
        unit = "row" if case.max() + 1 == len(case) else "group"
        if unit == "group" and groups is None:  # that equal rows are copies is only a guess
            unit, counted = "distinct row", by_row_too(counted, scores, is_minority)
        self.threshold_, alpha = certify(
            floors, counted, each, repr(self._names[0]), shared
        )
        self.calibration_rows_ = np.flatnonzero(np.bincount(rows))
        self.certificate_ = Certificate(
            alpha,
            floors.get("specificity"),
            floors.get("precision"),
            float(self.confidence),
            self._names[0],
            self._names[1],
            len(self.calibration_rows_),
            unit,
        )
        self._check_precision_by_row(scores, is_minority)
        self._warn_if_useless(scores, is_minority)
        return self

    def audit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Audit:
        """Check the certificate on new labelled rows, which had no part in ``fit``.

        Groups and copies lend one row to each count, as they do in ``fit``. A model that
        was certified by group needs the new rows' groups.
        """
        flagged = self.predict(X) == self.pos_label_
        if groups is None and self.certificate_.unit == "group":
            raise ValueError(
                "The certificate is about a random row of a random group, so the audit "
                "needs groups too. If each row stands alone, pass groups=np.arange(len(y))."
            )
        is_minority = known_labels(y, len(flagged), self.classes_) == self.pos_label_
        case = cases_of_table(indexable(X)[0], is_minority, groups)
        rng = self._generator()
        minority, majority, either = (
            one_row_per_case(case, members, rng)
            for members in (is_minority, ~is_minority, np.ones_like(flagged))
        )
        outcomes = {
            "recall": flagged[minority],
            "specificity": ~flagged[majority],
            "precision": is_minority[either[flagged[either]]],
        }
        counts = {name: (int(right.sum()), len(right)) for name, right in outcomes.items()}
        return Audit(self.certificate_, counts)

    def _minority_score(self, X: ArrayLike) -> Array:
        scores = scores_for(self.estimator_, X, self.pos_label_)
        validate_data(self, X, reset=False, skip_check_array=True)
        return scores.astype(float)

    def _generator(self) -> np.random.Generator:
        # A stream of its own: the same seed may well have shuffled the user's sorted rows.
        return np.random.default_rng(
            np.random.default_rng(self.random_state).integers(2**63)
        )

    @property
    def _frozen(self) -> bool:
        return isinstance(self.estimator, FrozenEstimator)

    @property
    def _names(self) -> list[Any]:
        """The minority's label and the majority's, as plain Python values."""
        return self.classes_.tolist()[:: -self._sign]

    def _read_classes(self, y: Any, n_rows: int, floors: Floors) -> Mask:
        """As ``_read_labels``, but heeding what the wrapped model knows of the classes."""
        if self._frozen:
            check_is_fitted(self.estimator.estimator)
            self.classes_ = two_classes(np.asarray(self.estimator.classes_))
            labels = known_labels(y, n_rows, self.classes_)
        else:
            labels = read_labels(y, n_rows)
            self.classes_ = two_classes(labels)
        named = self.pos_label
        if named is None:
            named = named_minority(self.estimator, self.classes_)
        if named is None and list(floors) == ["recall"] and (labels == labels[0]).all():
            named = labels[0]  # a frozen model, given just the class that has the floor
        self.pos_label_ = choose_minority(labels, self.classes_, named, matters=True)
        return labels == self.pos_label_

    def _needs(self, floors: Floors, is_minority: Mask, case: Index) -> dict[str, Need]:
        rare, common = (f"rows labelled {name!r}" for name in self._names)
        if case.max() + 1 < len(case):
            once = " (a group, or a row with its copies, counts once)"
            rare, common = rare + once, common + once
        about = {
            "specificity": (~is_minority, common),
            "recall": (is_minority, rare),
            "precision": (np.ones_like(is_minority), "rows"),
        }
        shared = f", shared by {len(floors)} floors," if len(floors) > 1 else ""
        needs = {}
        for name, floor in floors.items():
            claim = f"A {name} of {per_cent(floor)}" if floor else "A bound on recall"
            claim += f" with {per_cent(self.confidence)} confidence{shared}"
            needs[name] = Need(about[name][0], floor, claim, about[name][1])
        return needs

    def _check_precision_by_row(self, scores: Array, is_minority: Mask) -> None:
        floor = self.certificate_.precision
        if not floor or self.certificate_.unit != "distinct row":
            return
        if (hits := is_minority[scores > self.threshold_]).mean() < floor:
            raise ValueError(
                "Many rows of X recur exactly. Counted once, they support a precision "
                f"of {per_cent(floor)}; counted separately, their precision is "
                f"{per_cent(hits.mean())}. If equal rows are separate cases, pass "
                "groups=np.arange(len(y)). If they are copies, drop them."
            )

    def _warn_if_useless(self, scores: Array, is_minority: Mask) -> None:
        flagged = scores.astype(float) > self.threshold_
        # With one class only, a threshold just beyond its last score is as it should be.
        last = scores.min() if flagged.all() else scores.max()
        telling = 0 < is_minority.mean() < 1 or np.count_nonzero(scores == last) > 1
        if telling and flagged.all() == flagged.any():
            warnings.warn(
                f"To keep its floors, the model flags {'every' if flagged.all() else 'no'} "
                f"row of X as {self._names[0]!r}. Often too many scores tie, as a tree's "
                "or a k-NN's do: use larger leaves, more neighbours or another estimator. "
                "Otherwise lower the floor.",
                GuaranteeWarning,
                stacklevel=4,
            )

    def _check_parameters(self) -> Floors:
        """Return each promise's floor; None stands for the largest recall."""
        largest = isinstance(self.alpha0, str) and self.alpha0 == "max"
        given = {
            "specificity": ("beta0", self.beta0),
            "recall": ('alpha0, unless it is "max",', None if largest else self.alpha0),
            "precision": ("precision", self.precision),
        }
        floors: Floors = {
            promise: _one_probability(name, value)
            for promise, (name, value) in given.items()
            if value is not None
        }
        _one_probability("confidence", self.confidence)
        size = self.calibration_size
        if isinstance(size, Integral):
            check_count("calibration_size, as a number of rows,", size, minimum=1)
        elif not (0 < float(size) < 1 if isinstance(size, Real) else size == "auto"):
            raise ValueError(
                'calibration_size must be "auto", a share between 0 and 1 or a whole '
                f"number of rows; got {size!r}."
            )
        check_wrappable(self.estimator)
        return (floors or {"specificity": 0.95}) | ({"recall": None} if largest else {})

    def get_metadata_routing(self) -> MetadataRouter:
        """Tell scikit-learn's routing, if it is on, that ``fit`` hands its keywords on."""
        mapping = MethodMapping().add(caller="fit", callee="fit")
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        return router.add(estimator=self.estimator, method_mapping=mapping)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # A frozen estimator would give the same input tags, but by a slow deep copy.
        inner = self.estimator.estimator if self._frozen else self.estimator
        tags.input_tags = get_tags(inner).input_tags
        tags.classifier_tags.poor_score = True  # it gives up accuracy to hold the floors
        return tags


def _one_probability(name: str, value: Any) -> float:
    if check_probability(name, value).ndim:
        raise ValueError(f"{name} must be one probability; got {value!r}.")
    return float(value)


def _length(X: Any) -> int:
    return X.shape[0] if hasattr(X, "shape") else len(X)
