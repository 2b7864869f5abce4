"""Living in someone else's process: threads, signals, forks, pickles and memory."""

import copy
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
import scipy.sparse
import threadpoolctl
from numpy.testing import assert_array_equal
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from samples import classes, run, run_python
from widemargin import SVC, SVCCV, SVR
from widemargin._model import model_from_parts


def threads_of_a_fit(**parameters):
    return SVC(**parameters).fit(*classes(rows=500)).timings_["threads"]


def test_ctrl_c_from_a_thread_that_runs_during_the_fit():
    """The search would take days, so the test ends only if the GIL is free and the signal acts."""
    X, y = classes()
    model = SVCCV(Cs=[1], gammas=[1]).fit(X, y)
    before = model.decision_function(X)
    noise = np.random.default_rng(0).normal(size=(5000, 20))
    model.set_params(Cs=np.geomspace(1, 100, 1000), gammas=np.geomspace(0.01, 1, 1000))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
            model.fit(noise, np.arange(len(noise)) % 2)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert_array_equal(model.decision_function(X), before)


def test_an_exception_in_the_progress_bar_ends_the_fit(monkeypatch):
    monkeypatch.setattr("widemargin._progress.ProgressBar.update", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        SVC(verbose=True).fit(*classes())


def test_exit_while_another_thread_fits():
    run_python(
        "import threading, time, numpy, widemargin\n"
        "X = numpy.random.default_rng(0).normal(size=(5000, 20))\n"
        "search = widemargin.SVCCV(verbose=True, n_jobs=2)\n"
        "threading.Thread(target=search.fit, args=(X, X[:, 0] > 0), daemon=True).start()\n"
        "time.sleep(0.5)"
    )


def test_threadpoolctl(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    with threadpoolctl.threadpool_limits(2):
        assert [threads_of_a_fit(n_jobs=count) for count in (None, -1, 1, 3)] == [2, 2, 1, 2]
    with threadpoolctl.threadpool_limits(1, user_api="openmp"):
        assert threads_of_a_fit() == 1
    assert [threads_of_a_fit(n_jobs=count) for count in (None, -2, 5)] == [4, 3, 5]


def test_a_fit_leaves_no_threads_and_changes_no_limits():
    X, y = classes(2, rows=3000)
    SVC(approximate=True).fit(X, y)  # loads OpenBLAS
    before = threadpoolctl.threadpool_info(), len(os.listdir("/proc/self/task"))  # noqa: PTH208
    SVC(approximate=True, n_jobs=3).fit(X, y).predict(X)
    assert threadpoolctl.threadpool_info() == before[0]
    assert len(os.listdir("/proc/self/task")) < before[1] + 2  # noqa: PTH208


def fit_and_decide(model):
    X, y = classes(2, rows=1000)
    return model.fit(X, y).decision_function(X)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers():
    model = SVC(n_jobs=2, approximate=True)
    wanted = fit_and_decide(model)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for values in pool.map(fit_and_decide, [model] * 2):
            assert_array_equal(values, wanted)


def test_threads_share_a_model_and_fit_side_by_side():
    X, y = classes(rows=500)
    model = SVC().fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(model.predict, np.split(X, 100)))
        own = list(pool.map(lambda _: SVC().fit(X, y).dual_coef_, range(4)))
    assert_array_equal(np.concatenate(shared), model.predict(X))
    assert_array_equal(own, [model.dual_coef_] * 4)


def test_pipelines_searches_and_ensembles():
    X, y = classes()
    pipeline = make_pipeline(StandardScaler(), SVC())
    alone, workers = (
        GridSearchCV(pipeline, {"svc__C": [0.1, 10]}, n_jobs=count).fit(X, y) for count in (1, 2)
    )
    assert_array_equal(alone.cv_results_["mean_test_score"], workers.cv_results_["mean_test_score"])
    y[0] = 3  # a class that some bags lack
    assert BaggingClassifier(SVC(probability=True), random_state=0).fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_array])
def test_pickles_are_exact(form, tmp_path):
    X, y = classes()
    model = SVC(kernel="linear", probability=True).fit(form(X), y)
    size = len(pickle.dumps(model))
    assert model.support_vectors_.shape[1] == model.coef_.shape[1] == 6
    assert len(pickle.dumps(model)) == size
    joblib.dump(model, tmp_path / "model")
    mapped = joblib.load(tmp_path / "model", mmap_mode="r")
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model), mapped):
        assert_array_equal(twin.predict_proba(X), model.predict_proba(X))
        assert_array_equal(twin.support_, model.support_)
        assert abs(twin.coef_ - model.coef_).max() == 0


def test_a_model_without_support_vectors():
    X, _ = classes()
    model = pickle.loads(pickle.dumps(SVR(kernel="linear").fit(X, np.full(len(X), 2.0))))
    assert model.support_vectors_.shape == (0, 6) and not model.coef_.any()
    assert_array_equal(model.predict(X[:2]), [2, 2])


def damaged(part, random):
    if isinstance(part, tuple):
        place = random.integers(len(part))
        return (*part[:place], damaged(part[place], random), *part[place + 1 :])
    numbers = [-1, 0, 1, 7, 2**31 - 1]
    if not isinstance(part, np.ndarray):
        return [*numbers, None, np.nan][random.integers(7)]
    changed = part.copy()
    changed.flat[random.integers(part.size)] = random.choice(numbers)
    return [changed, changed, part[1:], part.astype("i2"), None][random.integers(5)]


@pytest.mark.parametrize("kernel", ["rbf", "precomputed"])
def test_a_damaged_pickle_is_refused_or_predicts(kernel):
    X, y = classes(rows=30)
    X = X @ X.T
    model = SVC(kernel=kernel, probability=True).fit(X, y)
    (parts,) = model._model.__reduce__()[1]
    random = np.random.default_rng(0)
    refused = 0
    for name in random.choice(list(parts), 500):
        try:
            model._model = model_from_parts(parts | {name: damaged(parts[name], random)})
            model.predict(X), model.predict_proba(X)
        except (ValueError, TypeError, IndexError):
            refused += 1
    assert 200 < refused < 500


@pytest.mark.parametrize("kind", [np.int32, np.int64])
def test_sparse_indices_outside_the_matrix(kind):
    X, y = classes()
    matrix = scipy.sparse.csr_array(X)
    matrix.indices, matrix.indptr = matrix.indices.astype(kind), matrix.indptr.astype(kind)
    matrix.indices[-1] += 1 << (np.iinfo(kind).bits // 2)
    with pytest.raises(ValueError, match="outside"):
        SVC().fit(matrix, y)


def test_sparse_rows_that_run_backwards():
    matrix = scipy.sparse.csr_array(([1.0, 2.0, 3.0], [1, 0, 1], [0, 10**9, 3]), shape=(2, 2))
    with pytest.raises(ValueError, match="indptr"):
        SVC().fit(matrix, [0, 1])


def test_overflow_in_prediction_is_an_error():
    X, y = classes()
    with pytest.raises(ValueError, match="row 1: the kernel overflows"):
        SVC(kernel="poly").fit(X, y).predict([X[0], X[1] * 1e200])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_python_copies_no_matrix(dtype):
    X, y = classes(2, rows=500, columns=1000)
    X = X.astype(dtype)
    SVC().fit(X[:20], y[:20])
    tracemalloc.start()
    SVC().fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 10


@pytest.mark.parametrize("variable", ["OMP_PLACES=cores", "OMP_PROC_BIND=true"])
def test_openmp_binding_does_not_confine_threads(variable):
    """scikit-learn's OpenMP runtime binds the main thread as it is imported."""
    program = """
import os, threading
from pathlib import Path
cores = os.sched_getaffinity(0)
from sklearn.datasets import make_moons
from widemargin import SVC
caller_cores, seen = os.sched_getaffinity(0), set()
def observe():
    while not is_done.is_set():
        for task in Path("/proc/self/task").iterdir():
            try:
                seen.update(os.sched_getaffinity(int(task.name)))
            except ProcessLookupError:
                pass
is_done = threading.Event()
observer = threading.Thread(target=observe)
observer.start()
model = SVC(approximate=200).fit(*make_moons(50000, noise=0.3, random_state=0))
is_done.set()
observer.join()
assert os.sched_getaffinity(0) == caller_cores and seen == cores, (seen, cores)
print(model.timings_["threads"])
"""
    threads = run("env", variable, sys.executable, "-c", program)
    assert int(threads) == threads_of_a_fit(n_jobs=-1)
