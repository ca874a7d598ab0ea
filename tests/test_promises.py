"""Recall, precision and joint certificates, against populations whose rates are known."""

import numpy as np
import pytest
import sklearn
from imblearn import pipeline as imbalanced
from imblearn.under_sampling import RandomUnderSampler
from scipy import stats
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from bmpmlib import BMPM, CertifiedThreshold, GuaranteeWarning
from bmpmlib.heldout.binomial import clopper_pearson, per_cent
from bmpmlib.heldout.precision import FixedSequence, precise_threshold
from bmpmlib.heldout.promises import specificity_threshold
from tests.samples import gaussians
from tests.test_certify import FROZEN, FirstColumn

PRIOR = 0.3
# The minority's law of scores, the majority's, the rows, and the copies of each.
WORLDS = {
    "Gaussian": (stats.norm(2), stats.norm(), 400, 1),
    "ties": (stats.poisson(7), stats.poisson(2), 400, 1),
    "heavy tails": (stats.cauchy(8), stats.cauchy(), 400, 1),  # precision is not monotone
    "few rows": (stats.norm(3), stats.norm(), 70, 1),
    "groups": (stats.norm(2), stats.norm(), 400, 4),
}
FLOORS = [
    {"alpha0": 0.8},
    {"precision": 0.7},
    {"beta0": 0.8, "alpha0": "max"},
    {"beta0": 0.8, "alpha0": 0.75},
    {"beta0": 0.85, "alpha0": "max", "precision": 0.6},
]


@pytest.mark.filterwarnings("ignore::bmpmlib.GuaranteeWarning")
@pytest.mark.parametrize("floors", FLOORS, ids=str)
@pytest.mark.parametrize("world", WORLDS)
def test_the_floors_hold_together_as_often_as_promised(world, floors):
    (minority, majority, n, copies), rng = WORLDS[world], np.random.default_rng(0)
    model, issued = CertifiedThreshold(FROZEN, confidence=0.8, pos_label=1, **floors), []
    labels = rng.random((200, n)) < PRIOR
    scores = np.where(
        labels, *(law.rvs(size=(200, n), random_state=rng) for law in (minority, majority))
    )
    for x, y in zip(scores, labels.astype(int), strict=True):
        rows = np.repeat(np.arange(n), np.where(x > 1, copies, 1))
        try:
            promise = model.fit(x[rows, None], y[rows], rows).certificate_
        except ValueError:
            continue
        claims = [promise.alpha or 0, promise.beta or 0, promise.precision or 0]
        issued.append([model.threshold_, *claims])
    b, *claims = np.transpose(issued)
    hits, alarms = PRIOR * minority.sf(b), (1 - PRIOR) * majority.sf(b)
    truth = np.array([minority.sf(b), majority.cdf(b), hits / (hits + alarms)])
    failures = int((truth < claims).any(axis=0).sum())
    assert len(issued) > 60  # refusing nearly always would be no use
    assert stats.binomtest(failures, 200, 0.2, alternative="greater").pvalue > 0.01


@pytest.mark.parametrize("seed", range(20))
def test_the_fixed_sequence_agrees_with_testing_a_fine_grid(seed):
    X, y = gaussians(80, 120, 1, 1.5, seed)
    scores, grid = X[:, 0].round(1), np.arange(-60, 60) / 10 + 0.05
    flagged = scores > grid[:, None]
    passes = clopper_pearson(flagged @ y, flagged.sum(axis=1), 0.9) >= 0.7
    sequence, bottom = FixedSequence(scores, y == 1, 0.9), 73
    start = sequence.gap_of(grid[73])
    for i, low in enumerate(grid):
        assert sequence.reaches(start, low, 0.7) == passes[73 : max(i, 73) + 1].all()
    if passes[73]:
        while passes[bottom - 1]:
            bottom -= 1
        assert sequence.lowest(start, 0.7) == pytest.approx(grid[bottom] - 0.05, abs=1e-6)
        top = grid[73 + passes[73:].argmin()] - 0.05  # the score that ends the last pass
        assert sequence.reaches(start, top - 1e-6, 0.7)
        assert not sequence.reaches(start, top, 0.7)


@pytest.mark.parametrize("low", [-np.inf, 1.5])
@pytest.mark.parametrize("seed", range(8))
def test_the_offer_is_the_highest_precision_that_would_have_been_certified(seed, low):
    rng = np.random.default_rng(seed)
    y = rng.random(300) < 0.25
    scores = rng.standard_t(3, 300) + y
    outcomes = [precise_threshold(scores, y, low, k / 100, 0.95) for k in range(1, 100)]
    held = [floor for threshold, floor in outcomes if threshold is not None]
    assert outcomes[-1] == (None, max(held, default=0))


def test_one_row_is_all_pilot_and_certifies_no_precision():
    with pytest.raises(ValueError, match="They support none"):
        CertifiedThreshold(FROZEN, precision=0.01, pos_label=1).fit([[1.0]], [1])


@pytest.mark.parametrize(("floor", "confidence"), [(95, 0.95), (0.9, 95), (np.nan, 0.9)])
def test_a_threshold_from_bare_scores_refuses_a_percentage(floor, confidence):
    with pytest.raises(ValueError, match="must be probabilities"):
        specificity_threshold(np.arange(100.0), floor, confidence)


def test_recall_is_specificity_with_the_classes_exchanged():
    X, y = gaussians(200, 400)
    recall = CertifiedThreshold(FROZEN, alpha0=0.9).fit(X, y)
    mirror = CertifiedThreshold(FROZEN, beta0=0.9, pos_label=0).fit(X, y)
    assert recall.threshold_ == -mirror.threshold_
    assert np.array_equal(recall.predict(X), mirror.predict(X))


def test_groups_that_lend_a_row_to_both_classes_make_the_limit_cover_every_rank():
    X, y = np.repeat([[1.0], [0.0]], 50, axis=0), np.repeat([1, 0], 50)
    model = CertifiedThreshold(FROZEN, beta0=0.5, alpha0="max")
    for groups, risk in (np.arange(100), 0.025), (np.arange(100) % 50, 0.025 / 50):
        assert model.fit(X, y, groups).certificate_.alpha == pytest.approx(risk ** (1 / 50))


def test_the_certificate_is_a_sentence_that_never_rounds_up():
    X, y = gaussians(200, 400, gap=20)
    model = CertifiedThreshold(BMPM(), beta0=0.9, alpha0="max", calibration_size=50)
    promise = model.fit(X, np.where(y, "ill", "well")).certificate_
    assert (promise.alpha, promise.precision) == (pytest.approx(0.025 ** (1 / 50)), None)
    assert str(promise) == (
        "With 95% confidence, the model keeps this promise for new rows from the same "
        "population as its 100 held-out rows: it flags at least 92.8% of the rows labelled "
        "'ill' (recall), and it leaves at least 90% of the rows labelled 'well' unflagged "
        "(specificity)."
    )
    assert [per_cent(x) for x in (0.3689, 0.57, 0.99995)] == ["36.8%", "57%", "99.995%"]


def test_a_refusal_offers_what_can_be_certified():
    X, y = gaussians(300, 900, gap=1.5)
    labels = np.where(y, "ill", "well")

    def certify(**floors):
        return (
            CertifiedThreshold(LogisticRegression(), **floors).fit(X, labels).certificate_
        )

    with pytest.raises(ValueError, match="recall of 95% on 'ill'.* they support [345]"):
        certify(beta0=0.9, alpha0=0.95)
    with pytest.raises(ValueError, match="needs 299 independent rows labelled 'ill'"):
        certify(alpha0=0.99)
    with pytest.raises(ValueError, match="precision of 95%. They support") as caught:
        certify(precision=0.95)
    offer = int(str(caught.value).split("They support ")[1].split("%")[0]) / 100
    assert certify(precision=offer).precision > 0.5


def test_an_audit_has_exact_intervals_and_notices_drift():
    model = CertifiedThreshold(BMPM(), beta0=0.9, alpha0=0.8).fit(*gaussians(200, 800))
    X, y = gaussians(300, 1000, seed=1)
    audit, flagged = model.audit(X, y), model.predict(X) == 1
    outcomes = flagged[y == 1], ~flagged[y == 0], y[flagged] == 1
    rates = audit.recall, audit.specificity, audit.precision
    for rate, right in zip(rates, outcomes, strict=True):
        exact = stats.binomtest(int(right.sum()), len(right)).proportion_ci()
        assert (rate.estimate, rate.low, rate.high) == pytest.approx((right.mean(), *exact))
    assert audit.holds and "do not contradict" in str(audit)
    drifted = model.audit(X + 1, y)
    assert not drifted.holds and "contradict the certified specificity" in str(drifted)
    assert model.audit(X[y == 0][:2] + [[9], [0]], [0, 0]).holds  # too few rows to tell
    assert model.audit(X, y, groups=np.arange(1300) // 100).specificity.n == 13


@pytest.mark.parametrize("floors", [{}, {"alpha0": 0.5}, {"precision": 0.5}], ids=str)
def test_without_shuffling_the_model_sees_only_earlier_rows(floors):
    X, y = gaussians(300, 900)
    model = CertifiedThreshold(FirstColumn(), shuffle=False, **floors).fit(X, y)
    seen = model.estimator_.seen_
    assert np.array_equal(seen, X[: len(seen)]) and 750 < len(seen) < 900
    assert model.calibration_rows_.min() == len(seen)


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier(), KNeighborsClassifier(1)])
@pytest.mark.parametrize("floors, word", [({}, "no"), ({"alpha0": 0.9}, "every")])
def test_a_rule_that_flags_nothing_or_everything_says_so(estimator, floors, word):
    with pytest.warns(GuaranteeWarning, match=f"flags {word} row"):
        CertifiedThreshold(estimator, **floors).fit(*gaussians(300, 600, gap=0.3))


def test_sample_weights_reach_the_rows_that_they_belong_to():
    X, y = gaussians()
    weights = np.random.default_rng(0).exponential(size=len(y))
    model = CertifiedThreshold(LogisticRegression()).fit(X, y, sample_weight=weights)
    train = np.delete(np.arange(len(y)), model.calibration_rows_)
    expected = LogisticRegression().fit(X[train], y[train], weights[train]).coef_
    assert np.allclose(model.estimator_.coef_, expected)
    model.set_params(estimator=make_pipeline(LogisticRegression()))
    model.fit(X, y, logisticregression__sample_weight=list(weights))
    assert np.allclose(model.estimator_[0].coef_, expected)
    with sklearn.config_context(enable_metadata_routing=True):
        inner = LogisticRegression().set_fit_request(sample_weight=True)
        outer = make_pipeline(CertifiedThreshold(inner)).fit(X, y, sample_weight=weights)
    assert np.allclose(outer[0].estimator_.coef_, expected)


def scaled(model):
    return make_pipeline(StandardScaler(), model)


def searched(model):
    return GridSearchCV(model, {}, cv=GroupKFold(2))


@pytest.mark.parametrize(
    "estimator, unwrap, routing",
    [
        (BMPM(), lambda m: m, False),
        (scaled(BMPM()), lambda m: m[-1], False),
        (searched(scaled(BMPM())), lambda m: m.best_estimator_[-1], False),
        (searched(BMPM()), lambda m: m.best_estimator_, False),
        (searched(BMPM()), lambda m: m.best_estimator_, True),
    ],
)
def test_groups_and_the_floor_reach_a_wrapped_bmpm(estimator, unwrap, routing):
    X, y = gaussians(30, 200)
    groups = np.repeat(np.arange(230), 4)
    X = X[groups] + np.random.default_rng(1).normal(0, 0.05, (920, 4))
    with sklearn.config_context(enable_metadata_routing=routing):
        model = CertifiedThreshold(estimator, beta0=0.9).fit(X, y[groups], groups=groups)
    inner = unwrap(model.estimator_)
    assert (inner.frontier_.minority.n, inner.beta0) == (30, 0.9)
    assert "a random row of a new group" in str(model.certificate_)


@pytest.mark.parametrize(
    "estimator",
    [
        CalibratedClassifierCV(LogisticRegression(), cv=GroupKFold(2)),
        StackingClassifier([("linear", LogisticRegression())]),
        imbalanced.make_pipeline(RandomUnderSampler(), BMPM()),
    ],
)
def test_other_wrappers_work_with_groups(estimator):
    model = CertifiedThreshold(estimator, beta0=0.8).fit(*gaussians(), groups=range(360))
    assert model.score(*gaussians(seed=1)) > 0.8


def test_a_frozen_model_can_certify_recall_from_minority_rows_alone():
    X, y = gaussians(100, 300)
    model = CertifiedThreshold(FROZEN, alpha0=0.9)
    assert model.fit(X[y == 1], y[y == 1]).threshold_ == model.fit(X, y).threshold_


def test_a_precomputed_kernel_works_frozen_and_is_otherwise_refused():
    (X, y), (new, labels) = gaussians(), gaussians(seed=1)
    with pytest.raises(ValueError, match="precomputed kernel.*FrozenEstimator"):
        CertifiedThreshold(SVC(kernel="precomputed")).fit(X @ X.T, y)
    models = SVC(kernel="precomputed").fit(X @ X.T, y), SVC(kernel="linear").fit(X, y)
    by_kernel, by_rows = (
        CertifiedThreshold(FrozenEstimator(model)).fit(Z, labels).threshold_
        for model, Z in zip(models, (new @ X.T, new), strict=True)
    )
    assert by_kernel == pytest.approx(by_rows)
