"""Both libraries solve closely enough here for their attributes to be compared number by number."""

import inspect

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics.pairwise import cosine_similarity, laplacian_kernel, rbf_kernel

import widemargin
from samples import classes, problem_for
from widemargin import SVC, SVR

NAMES = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"]
ADDED = {"n_jobs", "device", "approximate", "warm_start", "max_memory", "comm"}
TIGHT = {"tol": 1e-8}
CLOSE = {"atol": 2e-3, "rtol": 1e-3}  # scikit-learn keeps the kernel in float32


def dense(matrix):
    return matrix.toarray() if scipy.sparse.issparse(matrix) else np.asarray(matrix)


def assert_same_fit(name, parameters, X, y, weights=None):
    ours, theirs = (
        getattr(module, name)(**parameters, **TIGHT).fit(X, y, weights)
        for module in (widemargin, sklearn.svm)
    )
    attributes = [key for key in vars(theirs) if key.endswith("_") and not key.startswith("_")]
    attributes += ["n_support_"] + ["coef_"] * hasattr(theirs, "coef_")
    results = {key: (getattr(ours, key), getattr(theirs, key)) for key in attributes}
    if "SVC" not in name:  # scikit-learn 1.6 miscounts this on sparse rows
        results["n_support_"] = ours.n_support_, np.array([len(theirs.support_)], np.int32)
    for method in ("predict", "decision_function", "score_samples"):
        assert hasattr(ours, method) == hasattr(theirs, method)
        if hasattr(ours, method) and not (name == "OneClassSVM" and method == "predict"):
            results[method] = getattr(ours, method)(X), getattr(theirs, method)(X)
    for key, (own, wanted) in results.items():
        assert type(own) is type(wanted), key
        own, wanted = dense(own), dense(wanted)
        assert (own.shape, own.dtype) == (wanted.shape, wanted.dtype), key
        if wanted.dtype.kind == "f":
            assert_allclose(own, wanted, err_msg=key, **CLOSE)
        elif key != "n_iter_":
            assert_array_equal(own, wanted, key)


@pytest.mark.parametrize("name", NAMES)
def test_parameters_and_defaults(name):
    ours, theirs = (getattr(module, name)().get_params() for module in (widemargin, sklearn.svm))
    if "probability" in ours:
        theirs["probability"] = False
    assert {key: ours[key] for key in ours.keys() - ADDED} == theirs
    parameters = inspect.signature(getattr(widemargin, name)).parameters.values()
    assert all(parameter.kind == parameter.KEYWORD_ONLY for parameter in parameters)


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_matrix])
@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
@pytest.mark.parametrize("name", NAMES)
def test_attributes(name, kernel, form):
    X, y = problem_for(name)
    X += 2 * (X != 0) * (name == "OneClassSVM")  # or the origin would lie among the rows
    assert_same_fit(name, {"kernel": kernel, "coef0": 1.0}, form(X), y)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize(
    "parameters",
    [
        {"kernel": "linear"},
        {"gamma": "auto", "decision_function_shape": "ovo"},
        {"gamma": 0.3, "break_ties": True, "shrinking": False},
        {"class_weight": "balanced"},
        {"class_weight": {"b": 3.0}},
        {"kernel": rbf_kernel},
    ],
    ids=str,
)
def test_text_classes_and_weights(count, parameters):
    X, y = classes(count)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    assert_same_fit("SVC", parameters, X, np.array(list("dbca"))[y], weights)


@pytest.mark.parametrize("name", NAMES)
def test_sample_weights(name):
    X, y = problem_for(name)
    assert_same_fit(name, {}, X, y, np.random.default_rng(0).uniform(0.5, 2, len(y)))


@pytest.mark.parametrize("name", NAMES)
def test_precomputed(name):
    X, y = problem_for(name)
    assert_same_fit(name, {"kernel": "precomputed"}, rbf_kernel(X), y)


@pytest.mark.parametrize(
    "labels", [[False, True], [-3.0, 7.0], [2**40, 5], np.array([9, 4], np.uint8), ["é", "z"]]
)
def test_kinds_of_label(labels):
    X, y = classes(2)
    assert_same_fit("SVC", {}, X, np.array(labels)[y])


def test_data_frame():
    X, y = classes()
    frame = pd.DataFrame(X, columns=list("abcdef"))
    assert_same_fit("SVC", {}, frame, pd.Series(y).map(dict(enumerate("xyz"))).astype("category"))
    model = SVC().fit(frame, y)
    assert model.predict(frame[7:8]) == model.predict(frame)[7]
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("bacdef")][:1])


def test_scale_counts_rows_of_no_weight():
    X, y = classes()
    weights = np.arange(len(y)) % 3 - 0.5
    X[weights < 0] *= 3
    ours, theirs = (kind(**TIGHT).fit(X, y, weights) for kind in (SVC, sklearn.svm.SVC))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), **CLOSE)
    assert_array_equal(X[ours.support_], ours.support_vectors_)


@pytest.mark.parametrize("labels", [[0, 1, 2], ["a", "b", "c"]])
def test_class_of_no_weight_is_left_out(labels):
    X, y = classes()
    named = np.array(labels)[y]
    wanted = SVC(gamma=0.2, **TIGHT).fit(X[y != 1], named[y != 1])
    for model in (
        SVC(gamma=0.2, **TIGHT).fit(X, named, y != 1),
        SVC(gamma=0.2, class_weight={labels[1]: 0}, **TIGHT).fit(X, named),
    ):
        assert list(model.classes_) == [labels[0], labels[2]]
        assert_array_equal(model.predict(X), wanted.predict(X))


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("count", [2, 3])
def test_probabilities(count):
    """The folds that fit the sigmoids are drawn differently, so these agree only roughly."""
    X, y = classes(count, rows=600)
    ours, theirs = (
        kind(probability=True, random_state=0).fit(X, y) for kind in (SVC, sklearn.svm.SVC)
    )
    assert np.abs(ours.predict_proba(X) - theirs.predict_proba(X)).mean() < 0.01
    assert_allclose(ours.probA_, theirs.probA_, rtol=0.25)
    assert_array_equal(ours.predict(X), SVC().fit(X, y).predict(X))


@pytest.mark.parametrize("name", NAMES)
def test_every_form_of_the_same_numbers_gives_the_same_model(name):
    X, y = problem_for(name)
    X = X.astype(np.float32).astype(np.float64)
    repeated = scipy.sparse.csr_array(X / 2)
    repeated = scipy.sparse.csr_array(
        (np.repeat(repeated.data, 2), np.repeat(repeated.indices, 2), 2 * repeated.indptr), X.shape
    )
    wide = scipy.sparse.csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    unaligned = np.frombuffer(b"0" + X.tobytes(), offset=1).reshape(X.shape)
    forms = [X.astype("f4"), X.astype(">f8"), np.asfortranarray(X), X.tolist(), pd.DataFrame(X)]
    forms += [unaligned, scipy.sparse.coo_array(X), repeated, wide]
    wanted = getattr(widemargin, name)().fit(X, y)
    for form in forms:
        model = getattr(widemargin, name)().fit(form, y)
        assert_array_equal(dense(model.dual_coef_), wanted.dual_coef_)
        assert_array_equal(model.predict(form), wanted.predict(X))
    assert repeated.nnz == 2 * np.count_nonzero(X)


@pytest.mark.parametrize(
    "kernel, function",
    [("cosine", cosine_similarity), ("laplacian", lambda a, b: laplacian_kernel(a, b, gamma=0.1))],
)
def test_added_kernels(kernel, function):
    X, y = classes()
    ours = SVC(kernel=kernel, gamma=0.1, **TIGHT).fit(X, y)
    theirs = sklearn.svm.SVC(kernel=function, **TIGHT).fit(X, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), **CLOSE)


@pytest.mark.parametrize(
    "name, mistake",
    [
        ("SVC", lambda kind, X, y: kind(C=0).fit(X, y)),
        ("SVC", lambda kind, X, y: kind(kernel="gauss").fit(X, y)),
        ("SVC", lambda kind, X, y: kind(class_weight={7: 1}).fit(X, y)),
        ("SVC", lambda kind, X, y: kind().fit(X, y + 0.5)),
        ("SVC", lambda kind, X, y: kind().fit(X, y * 0)),
        ("SVC", lambda kind, X, y: kind().fit(X, y[1:])),
        ("SVC", lambda kind, X, y: kind().fit(X, y, [1, 2])),
        ("SVC", lambda kind, X, y: kind().fit(X[:0], y[:0])),
        ("SVC", lambda kind, X, y: kind().fit(np.where(X > 2, np.nan, X), y)),
        ("SVC", lambda kind, X, y: kind().fit(X, y).predict(X[0])),
        ("SVC", lambda kind, X, y: kind().fit(X, y).predict(X[:0])),
        ("SVC", lambda kind, X, y: kind().fit(X, y).predict(X[:1, 1:])),
        ("SVC", lambda kind, X, y: kind().fit(X, y).predict([[np.inf] * 6])),
        ("SVC", lambda kind, X, y: kind().fit(X, y).predict([["a"] * 6])),
        ("SVC", lambda kind, X, y: kind().fit(X, y).predict_proba(X)),
        ("SVC", lambda kind, X, y: kind().fit(X, y).coef_),
        ("SVC", lambda kind, X, y: kind().predict(X)),
        ("NuSVC", lambda kind, X, y: kind(nu=0.99).fit(X, y)),
        ("SVR", lambda kind, X, y: kind().fit(X, np.where(y, np.nan, 1))),
        ("SVR", lambda kind, X, y: kind().fit(X, np.c_[y, y])),
        ("SVR", lambda kind, X, y: kind(kernel="precomputed").fit(X, y)),
    ],
)
def test_error_types(name, mistake):
    with pytest.raises((ValueError, AttributeError)) as theirs:
        mistake(getattr(sklearn.svm, name), *classes())
    with pytest.raises(theirs.type):
        mistake(getattr(widemargin, name), *classes())


def test_max_iter():
    X, y = classes()
    with pytest.warns(ConvergenceWarning):
        assert SVR(max_iter=3).fit(X, y).fit_status_ == 1
    assert SVR(max_iter=10**30).fit(X, y).fit_status_ == 0


def test_unfitted_attributes():
    assert not any(hasattr(SVC(kernel="linear"), key) for key in ("support_vectors_", "coef_"))
    with pytest.raises(NotFittedError):
        SVC().save("unused")
