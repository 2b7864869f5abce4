"""Times Intel's oneDAL on one problem, in the environment that holds it. Takes a JSON request as
its argument and prints lines of NAME=VALUE. Past the time limit it dies of its timer's signal."""

import json
import signal
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.datasets import load_svmlight_files
from sklearn.model_selection import cross_val_predict
from sklearnex import svm

CACHE_MEGABYTES = 8000
DENSE_FROM = 0.02  # the share of nonzeros from which the data is given as a dense array
ESTIMATORS = {0: svm.SVC, 1: svm.NuSVC, 3: svm.SVR, 4: svm.NuSVR}
KERNELS = ["linear", "poly", "rbf", "sigmoid"]


def make_estimator(flags: dict[str, str], features: int, threads: int) -> Any:  # noqa: ANN401
    kind = ESTIMATORS[int(flags.get("-s", 0))]
    settings = {
        "kernel": KERNELS[int(flags.get("-t", 2))],
        "gamma": float(flags.get("-g", 1 / features)),
        "degree": int(flags.get("-d", 3)),
        "coef0": float(flags.get("-r", 0)),
        "C": float(flags.get("-c", 1)),
        "nu": float(flags.get("-n", 0.5)),
        "epsilon": float(flags.get("-p", 0.1)),
        "cache_size": CACHE_MEGABYTES,
        "n_jobs": threads,
    }
    if flags.get("-b") == "1":
        settings["probability"] = True
    if weights := {float(f[2:]): float(x) for f, x in flags.items() if f.startswith("-w")}:
        settings["class_weight"] = weights
    known = kind().get_params()
    return kind(**{key: value for key, value in settings.items() if key in known})


def median_seconds(
    work: Callable[[], Any], repeats: int, limit: float, cpu_clock: bool
) -> tuple[float, Any]:
    """With the last result."""
    timer = signal.ITIMER_PROF if cpu_clock else signal.ITIMER_REAL
    clock = time.process_time if cpu_clock else time.perf_counter
    times = []
    for _ in range(repeats):
        signal.setitimer(timer, limit)
        start = clock()
        result = work()
        times.append(clock() - start)
        signal.setitimer(timer, 0)
    return statistics.median(times), result


def load(files: list[str], precision: str) -> tuple[list[Any], list[Any]]:
    loaded = load_svmlight_files(files, dtype=np.dtype(precision))
    matrices, targets = loaded[::2], loaded[1::2]
    if matrices[0].nnz >= DENSE_FROM * np.prod(matrices[0].shape):
        return [matrix.toarray() for matrix in matrices], targets
    for matrix in matrices:
        matrix.indices = matrix.indices.astype(np.int32)
        matrix.indptr = matrix.indptr.astype(np.int32)
    return matrices, targets


def main() -> None:
    request = json.loads(sys.argv[1])
    flags = request["points"][0]
    matrices, targets = load(request["files"], request["precision"])
    features, threads = matrices[0].shape[1], request["threads"]
    estimators = [make_estimator(point, features, threads) for point in request["points"]]
    repeats, limit, cpu_clock = request["repeats"], request["limit"], request["cpu_clock"]
    timed = partial(median_seconds, repeats=repeats, limit=limit, cpu_clock=cpu_clock)
    problem = matrices[0], targets[0]

    def score(predicted: Any) -> float:  # noqa: ANN401
        errors = predicted - targets[-1]
        return float(np.mean(errors**2 if is_regressor(estimators[0]) else 100 * (errors == 0)))

    if "-v" in flags:
        folds = int(flags["-v"])
        seconds, all_predicted = timed(
            lambda: [cross_val_predict(each, *problem, cv=folds) for each in estimators]
        )
        print(f"fit={seconds}")
        if len(estimators) == 1:
            print(f"score={score(all_predicted[0])}")
        return
    seconds, fitted = timed(lambda: estimators[0].fit(*problem))
    if not hasattr(fitted, "_onedal_estimator"):
        sys.exit("scikit-learn's own solver ran in place of oneDAL")
    print(f"fit={seconds}", flush=True)
    if len(matrices) > 1:
        probable = flags.get("-b") == "1"
        predict = fitted.predict_proba if probable else fitted.predict
        seconds, predicted = timed(lambda: predict(matrices[1]))
        labels = fitted.classes_[predicted.argmax(axis=1)] if probable else predicted
        print(f"predict={seconds}\nscore={score(labels)}")


if __name__ == "__main__":
    main()
