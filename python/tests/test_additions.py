"""What scikit-learn's SVMs lack."""

import numpy as np
import pytest
import scipy.sparse
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import get_scorer
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    PredefinedSplit,
    StratifiedKFold,
    TimeSeriesSplit,
)
from sklearn.pipeline import make_pipeline

from samples import classes, problem_for
from widemargin import SVC, SVCCV, SVR, SVRCV, NuSVC, NuSVR, OneClassSVM, _core
from widemargin._parameters import KERNELS
from widemargin._progress import ProgressBar
from widemargin._search import CLASSIFICATION_METRICS, REGRESSION_METRICS


def test_n_jobs_changes_the_threads_and_not_the_model():
    X, y = classes(rows=600)
    one, three = (SVC(n_jobs=count).fit(X, y) for count in (1, 3))
    assert [model.timings_["threads"] for model in (one, three)] == [1, 3]
    assert_array_equal(one.dual_coef_, three.dual_coef_)


@pytest.mark.parametrize(
    "parameters",
    [{"n_jobs": 0}, {"n_jobs": 1.5}, {"device": "tpu"}, {"approximate": 0}, {"comm": "world"}],
    ids=str,
)
def test_bad_values_are_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        SVC(**parameters).fit(*classes())


def test_cuda_is_used_or_refused():
    try:
        assert SVC(device="cuda").fit(*classes()).timings_["device"] == "cuda"
    except RuntimeError as error:
        assert "`device` cuda" in str(error)


def test_approximate():
    X, y = classes(2, rows=2000)
    exact, coarse = SVC().fit(X, y), SVC(approximate=40).fit(X, y)
    assert len(coarse.support_) <= 40 < len(exact.support_)
    assert coarse.score(X, y) > exact.score(X, y) - 0.03
    assert len(SVC(approximate=True).fit(X, y).support_) <= 45


def test_warm_start():
    X, y = classes(2, rows=500)
    model = SVC(warm_start=True).fit(X, y)
    cold = model.n_iter_.sum()
    assert model.fit(X, y).n_iter_.sum() < cold / 4
    for change in ({"C": 3}, {"kernel": "linear"}):
        model.set_params(tol=1e-8, **change).fit(X[50:], y[50:])
        wanted = SVC(**model.get_params()).fit(X[50:], y[50:])
        assert_allclose(model.decision_function(X), wanted.decision_function(X), atol=1e-5)


def test_cache_size_is_no_cap():
    X, y = classes(rows=600)
    wanted = SVC().fit(X, y)
    for size in (1e-6, 1e300):
        assert_array_equal(SVC(cache_size=size).fit(X, y).dual_coef_, wanted.dual_coef_)


def test_max_memory_is_a_cap():
    with pytest.raises(ValueError, match="`max_memory`"):
        SVC(approximate=500, max_memory=0.01).fit(*classes(rows=1000))


def test_only_verbose_prints(capfd):
    X, y = classes()
    SVC().fit(X, y)
    assert capfd.readouterr() == ("", "")
    model = SVC(verbose=True).fit(X, y)
    output, bar = capfd.readouterr()
    assert output == "" and bar.count("\r") >= 2
    assert "100%" in bar and f"{len(model.support_)} support vectors" in bar


def test_the_bar_follows_the_violation_and_never_goes_back(capsys):
    bar = ProgressBar("SVC", tolerance=1e-4)
    for violation in (1, 1e-2, 1e-1, 1e-5):
        bar.update(0, 0, 1, _core.DECOMPOSITION, 1, violation)
    lines = capsys.readouterr().err.split("\r")[1:]
    assert [line.partition("]")[2].split()[0] for line in lines] == ["0%", "50%", "50%", "100%"]


def test_weights_of_a_very_wide_model():
    X, y = classes(4)
    narrow = scipy.sparse.csr_array(X)
    stride = 10_000_000
    wide = scipy.sparse.csr_array(
        (narrow.data, narrow.indices * stride, narrow.indptr), shape=(len(y), 6 * stride)
    )
    wanted, coef = (SVC(kernel="linear", tol=1e-8).fit(rows, y).coef_ for rows in (X, wide))
    assert_allclose(coef.data, wanted.ravel(), atol=1e-5)
    assert list(coef.indices[:6]) == [k * stride for k in range(6)]


def test_search_scores_as_grid_search_does():
    X, y = classes()
    costs, gammas, folds = [0.1, 1, 10], [0.01, 0.3], KFold(5, shuffle=True, random_state=0)
    ours = SVCCV(Cs=costs, gammas=gammas, cv=folds, tol=1e-6).fit(X, y)
    theirs = GridSearchCV(sklearn.svm.SVC(tol=1e-6), {"C": costs, "gamma": gammas}, cv=folds)
    theirs.fit(X, y)
    order = [ours.cv_results_["params"].index(point) for point in theirs.cv_results_["params"]]
    assert_allclose(
        ours.cv_results_["mean_test_score"][order], theirs.cv_results_["mean_test_score"]
    )
    assert ours.cv_results_["rank_test_score"][ours.best_index_] == 1
    assert ours.best_score_ == pytest.approx(theirs.best_score_)
    assert ours.best_params_ == {"C": ours.C_, "gamma": ours.gamma_}
    wanted = SVC(tol=1e-6, **ours.best_params_).fit(X, y)
    assert_allclose(ours.decision_function(X), wanted.decision_function(X), atol=1e-4)


@pytest.mark.parametrize("scoring", CLASSIFICATION_METRICS | REGRESSION_METRICS)
def test_each_scoring_is_that_of_sklearn(scoring):
    regression = scoring in REGRESSION_METRICS
    X, y = problem_for("SVR" if regression else "SVC", count=2)
    held_out = np.arange(len(y)) % 2 == 0
    search = SVRCV(epsilons=[0.1]) if regression else SVCCV()
    search.set_params(Cs=[1], gammas=[2], cv=PredefinedSplit(held_out - 1), tol=1e-6)
    model = (SVR if regression else SVC)(gamma=2, tol=1e-6).fit(X[~held_out], y[~held_out])
    wanted = get_scorer(scoring)(model, X[held_out], y[held_out])
    assert search.set_params(scoring=scoring).fit(X, y).best_score_ == pytest.approx(wanted, 1e-4)


def test_default_grids():
    X, y = classes(rows=60)
    assert len(SVCCV().fit(X, y).cv_results_["params"]) == 110
    assert list(SVRCV(kernel="linear", Cs=[1]).fit(X, y).best_params_) == ["C", "epsilon"]


@pytest.mark.parametrize(
    "parameters",
    [{"cv": TimeSeriesSplit()}, {"cv": 1}, {"Cs": []}, {"Cs": [-1]}, {"scoring": "r2"}],
    ids=str,
)
def test_bad_searches(parameters):
    with pytest.raises(ValueError, match=r"cv|two folds|Cs|`C`|scoring"):
        SVCCV(**parameters).fit(*classes())


def test_any_thread_count_is_accepted(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "128")
    for n_jobs in (-2, 100, 10**12):
        assert SVC(n_jobs=n_jobs).fit(*classes()).timings_["threads"] == 64


@pytest.mark.parametrize("kernel", [*sorted(KERNELS), lambda a, b: a @ b.T], ids=str)
@pytest.mark.parametrize("kind", [SVC, NuSVC, SVR, NuSVR, OneClassSVM, SVCCV, SVRCV])
def test_listing_and_display_compute_nothing(kind, kernel):
    X, y = classes(count=2, rows=60)
    grid = {"Cs": [1]} if kind in (SVCCV, SVRCV) else {}
    model = kind(kernel=kernel, **grid, **({"nu": 0.7} if kind is NuSVC else {}))
    assert not {"coef_", "support_vectors_"} & set(dir(model))
    names = dir(model.fit(X @ X.T if kernel == "precomputed" else X, y))
    assert "support_vectors_" in names and ("coef_" in names) == (kernel == "linear")
    for shown in (model, make_pipeline(model)):
        assert kind.__name__ in shown._repr_mimebundle_()["text/html"]
    assert not {"_coef", "support_vectors_"} & set(vars(model))
    assert all(hasattr(model, name) for name in names)


def test_callable_kernel_may_return_matrix():
    X, y = classes()
    with pytest.warns(PendingDeprecationWarning):
        predictions = SVC(kernel=lambda a, b: np.asmatrix(a @ b.T)).fit(X, y).predict(X)
    assert_array_equal(predictions, SVC(kernel=lambda a, b: a @ b.T).fit(X, y).predict(X))


def test_gammas_may_be_rules():
    X, y = classes()
    search = SVCCV(Cs=[1], gammas=["scale", "auto", 5]).fit(X, y)
    expected = sorted([1 / (X.shape[1] * X.var()), 1 / X.shape[1], 5])
    assert search.cv_results_["param_gamma"] == pytest.approx(expected)
    with pytest.raises(ValueError, match=r'`gammas` must be .* or "scale"'):
        SVCCV(gammas=["large"]).fit(X, y)


@pytest.mark.parametrize("scoring", ["f1", "average_precision"])
def test_named_classes_score_mean_or_pos_label(scoring):
    X, y = classes(rows=300)
    is_rare, options = y == 0, {"Cs": [1], "gammas": [0.1], "scoring": scoring}
    names = np.where(is_rare, "default", "repaid")
    options["cv"] = list(StratifiedKFold(3).split(X, names))
    rare, common = (SVCCV(**options).fit(X, labels).best_score_ for labels in (is_rare, ~is_rare))
    assert abs(rare - common) > 0.01
    for pos_label, expected in [("default", rare), ("repaid", common), (None, (rare + common) / 2)]:
        score = SVCCV(pos_label=pos_label, **options).fit(X, names).best_score_
        assert score == pytest.approx(expected, abs=2e-3)
    with pytest.raises(ValueError, match="`pos_label` is 'lost'"):
        SVCCV(pos_label="lost", **options).fit(X, names)


def test_class_weights_move_labels_but_not_probabilities():
    random = np.random.default_rng(0)
    y = random.random(1500) < 0.06
    X = random.normal(size=(1500, 2)) + y[:, None]
    model = SVC(class_weight="balanced", probability=True).fit(X, y)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.01)
    assert model.predict(X).mean() > 2 * y.mean()
