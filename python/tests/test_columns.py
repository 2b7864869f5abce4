"""Columns are matched by name, in every kind of data frame."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from samples import classes, run
from widemargin import SVC, SVR, OneClassSVM, load

X, y = classes()
FRAME = pd.DataFrame(X, columns=["a", "b", "c", "re\u0301gion", "E", "f g"]).assign(
    flag=X[:, 0] > 0
)
CONVERSIONS = {
    "pandas": lambda frame: frame,
    "polars": lambda frame: pl.DataFrame(frame.to_dict("list")),
    "pyarrow": lambda frame: pa.table(frame.to_dict("list")),
    "record_batch": lambda frame: pa.record_batch(frame.to_dict("list")),
    "structured_array": lambda frame: frame.to_records(index=False),
}


@pytest.fixture(autouse=True)
def enter_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("convert", CONVERSIONS.values(), ids=CONVERSIONS)
def test_table_model_matches_columns_by_name(convert):
    frame = FRAME.drop(columns="flag").assign(town=np.array(["Ayr", "Bath", "Cork"])[y])
    frame.assign(y=y).to_csv("train.csv", index=False)
    run("svm_train", "--label", "y", "train.csv", "model")
    run("svm_predict", "train.csv", "model", "expected")
    reordered = convert(frame[frame.columns[::-1]])
    assert_array_equal(load("model").predict(reordered), np.loadtxt("expected"))


@pytest.mark.parametrize("convert", CONVERSIONS.values(), ids=CONVERSIONS)
@pytest.mark.parametrize(
    ("estimator", "targets"),
    [(SVC(), np.array(["x", "y", "z"])[y]), (SVC(), y), (SVR(), y), (OneClassSVM(), None)],
)
def test_saved_model_keeps_column_names(estimator, targets, convert):
    estimator.fit(FRAME, targets).save("model")
    loaded, reordered = load("model"), convert(FRAME[FRAME.columns[::-1]])
    method = "predict" if isinstance(estimator, SVR) else "decision_function"
    assert_allclose(
        getattr(loaded, method)(reordered), getattr(estimator, method)(FRAME), atol=1e-9
    )
    with pytest.raises(ValueError, match="needs the column 'b'"):
        loaded.predict(convert(FRAME.drop(columns="b")))


def test_tools_read_saved_column_names():
    frame = FRAME.drop(columns="flag")
    model = SVC().fit(frame, y)
    model.save("named")
    frame[frame.columns[::-1]].to_csv("test.csv", index=False)
    run("svm_predict", "test.csv", "named", "predictions")
    assert_array_equal(np.loadtxt("predictions"), model.predict(frame))


def test_libsvm_format_saves_plain_file():
    model = SVC().fit(pd.DataFrame(X[:, :2], columns=["a", " a"]), y)
    with pytest.raises(ValueError, match=r'two columns have the name.*format="libsvm"'):
        model.save("model")
    model.save("model", format="libsvm")
    assert not hasattr(load("model"), "feature_names_in_")


def test_dense_model_rejects_wider_matrix():
    SVC().fit(X[:, :4] + 10, y).save("model")
    with pytest.raises(ValueError, match="X has 5 features, and the model 4"):
        load("model").predict(X[:, :5])


def test_dense_model_accepts_feature_that_no_support_vector_has():
    rows = np.c_[X[:, :4] + 10, np.zeros(len(X))]
    model = SVC().fit(rows, y)
    model.save("model")
    rows[0, 4] = 1
    assert_array_equal(load("model").predict(rows), model.predict(rows))
