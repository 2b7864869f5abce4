"""Models pass between Python and the tools, which must be on the PATH."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import dump_svmlight_file
from sklearn.metrics.pairwise import rbf_kernel

import widemargin
from samples import classes, problem_for, run
from widemargin import SVC, load


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tool_predictions(rows="rows", kind=float):
    run("svm_predict", rows, "model", "answers")
    return np.loadtxt("answers", dtype=kind, delimiter="\t")


@pytest.mark.parametrize("name", ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"])
def test_save_and_load(name):
    X, y = problem_for(name)
    model = getattr(widemargin, name)(kernel="poly", degree=2, coef0=1).fit(X, 10 * y - 10)
    model.save("model")
    dump_svmlight_file(X + 0.01, y, "rows", zero_based=False)
    assert_allclose(tool_predictions(), model.predict(X + 0.01), atol=1e-4)
    loaded = pickle.loads(pickle.dumps(load("model")))
    assert (type(loaded), loaded.kernel, loaded.degree) == (type(model), "poly", 2)
    assert_array_equal(loaded.predict(X), model.predict(X))
    for key in ("dual_coef_", "intercept_", "support_vectors_", "n_support_"):
        assert_array_equal(getattr(loaded, key), getattr(model, key))


@pytest.mark.parametrize("zero_based", [False, True])
@pytest.mark.parametrize("labels", [[1, -1], [5, 2], [2, 5], [30, 10, 40, 20]])
def test_a_files_classes_are_sorted(labels, zero_based):
    X, y = classes(len(labels))
    y[: len(labels)] = range(len(labels))
    y = np.array(labels)[y]
    dump_svmlight_file(X, y, "rows", zero_based=zero_based)
    run("svm_train", "-t", 0, "-b", 1, "-e", 1e-8, "rows", "model")
    loaded = load("model").set_params(decision_function_shape="ovo")
    wanted = SVC(**loaded.get_params()).set_params(tol=1e-8).fit(X, y)
    assert_array_equal(loaded.predict(X), tool_predictions())
    assert_array_equal(loaded.predict(scipy.sparse.csr_array(X)), loaded.predict(X))
    for key in ("classes_", "n_support_", "support_vectors_", "dual_coef_", "intercept_", "coef_"):
        assert_allclose(getattr(loaded, key), getattr(wanted, key), atol=1e-4, err_msg=key)
    assert_allclose(loaded.decision_function(X), wanted.decision_function(X), atol=1e-4)
    assert_allclose(loaded.predict_proba(X), wanted.predict_proba(X), atol=0.1)
    if len(labels) == 2:
        exponents = loaded.probB_ - loaded.probA_ * loaded.decision_function(X)
        assert_allclose(loaded.predict_proba(X)[:, 0], 1 / (1 + np.exp(exponents)), atol=0.01)


def test_psvm_folder():
    X, y = classes(2)
    model = SVC().fit(X, 2 * y - 1)
    model.save("model", format="psvm")
    assert_allclose(load("model").decision_function(X), model.decision_function(X), atol=1e-9)


def test_precomputed():
    X, y = classes()
    model = SVC(kernel="precomputed").fit(rbf_kernel(X), y)
    model.save("model")
    assert_array_equal(load("model").predict(rbf_kernel(X)), model.predict(rbf_kernel(X)))


def test_text_classes():
    X, y = classes()
    model = SVC().fit(X, np.array(["tree fern", "Émeu", "7"])[y])
    model.save("model")
    dump_svmlight_file(X, y, "rows", zero_based=False)
    assert_array_equal(tool_predictions(kind=str), model.predict(X))
    assert_array_equal(load("model").predict(X), model.predict(X))
    assert_array_equal(load("model").classes_, model.classes_)


def test_a_model_that_scales_its_rows():
    X, y = classes()
    X = X * [1, 10, 100, 1, 1, 1000] + 5
    dump_svmlight_file(X, y, "rows", zero_based=False)
    run("svm_train", "--scale", "rows", "model")
    predictions = pickle.loads(pickle.dumps(load("model"))).predict(X)
    assert_array_equal(predictions, tool_predictions())
    assert np.mean(predictions == y) > 0.8


def test_a_model_of_a_table():
    X, y = classes()
    table = pd.DataFrame({"mass": 1000 * X[:, 0], "site": np.where(X[:, 1] > 0, "north", "south")})
    table = table.assign(span=X[:, 2], kind=np.array(["tern", "auk", "skua"])[y])
    table.loc[3, "span"] = table.loc[4, "site"] = None
    table.to_csv("table.csv", index=False)
    run("svm_train", "--label", "kind", "--missing", "impute", "table.csv", "model")
    wanted = tool_predictions("table.csv", str)
    model = pickle.loads(pickle.dumps(load("model")))
    assert list(model.classes_) == ["auk", "skua", "tern"]
    assert list(model.feature_names_in_) == ["mass", "site", "span"]
    inputs = table[model.feature_names_in_]
    for form in (table, table[table.columns[::-1]], table.convert_dtypes(), inputs.to_numpy()):
        assert_array_equal(model.predict(form), wanted)
    with pytest.warns(UserWarning, match="never saw"):
        model.predict(table.assign(site="east"))
    with pytest.raises(ValueError, match="span"):
        model.predict(table.drop(columns="span"))
    table.dropna().to_csv("whole.csv", index=False)
    run("svm_train", "--label", "kind", "whole.csv", "model")
    with pytest.raises(ValueError, match=r"row 3, .*span.*missing"):
        load("model").predict(table)
    assert np.mean(load("model", impute=True).predict(table) == wanted) > 0.9


def test_faults():
    X, y = classes()
    model = SVC().fit(X, y)
    with pytest.raises(OSError, match="absent"):
        model.save("absent/model")
    with pytest.raises(FileNotFoundError):
        load("absent")
    model.save("model")
    with pytest.raises(ValueError, match="5 features"):
        load("model").predict(X[:, 1:])
    with pytest.raises(ValueError, match="expecting 6"):
        load("model", n_features=6).predict(np.c_[X, y])
    with open("model", "r+b") as file:  # noqa: PTH123
        file.truncate(500)
    with pytest.raises(ValueError, match="model"):
        load("model")
