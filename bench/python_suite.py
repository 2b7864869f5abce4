"""The Python package against svm_train and scikit-learn, as a Markdown table.

Run it with a Python that can import both packages: make bench-python BENCH_DATA=DIR.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import sklearn.svm
import widemargin
from sklearn.datasets import load_iris, load_svmlight_file
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from cases import GRID_SEARCH, TRAINING, Case
from processes import run
from report import Ratio, at_least, row, table

CASES = [TRAINING[name] for name in ("a9a", "ijcnn1", "cod-rna")]
ROWS = 16_000
PEER_CACHE_MEGABYTES = 4000  # holds the whole kernel of so many rows
TOOL_LIMIT_SECONDS = 600


@dataclass(frozen=True)
class Result:
    job: str
    ours: float
    peer: str
    theirs: float
    target: float


def side_by_side(repeats: int, *jobs: Callable[[], object]) -> list[float]:
    """Each job's median seconds. They take turns, so that a busy spell slows them alike."""
    seconds: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats):
        for job, own in zip(jobs, seconds):
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in seconds]


def dense_rows(folder: Path, case: Case, count: int | None = None) -> tuple[Any, Any]:
    rows, labels = load_svmlight_file(folder / f"{case.data}.train")
    return rows[:count].toarray(), labels[:count]


def parameters_of(case: Case) -> dict[str, Any]:
    words = case.flags.split()
    flags = dict(zip(words[::2], map(float, words[1::2])))
    return {"C": flags["-c"], "gamma": flags["-g"]}


def against_tool(folder: Path, tools: Path) -> Iterator[Result]:
    for case in CASES:
        fit = partial(widemargin.SVC(**parameters_of(case)).fit, *dense_rows(folder, case))
        with tempfile.TemporaryDirectory() as scratch:
            files = [folder / f"{case.data}.train", Path(scratch, "model")]
            command = [tools / "svm_train", *case.flags.split(), *files]
            ours, theirs = side_by_side(3, fit, partial(run, command, TOOL_LIMIT_SECONDS))
        yield Result(f"`fit`, {case.name}", ours, "`svm_train`", theirs, 1)


def against_sklearn(folder: Path, _: Path) -> Iterator[Result]:
    for case in CASES:
        rows, labels = dense_rows(folder, case, ROWS)
        model = widemargin.SVC(**parameters_of(case))
        peer = sklearn.svm.SVC(**parameters_of(case), cache_size=PEER_CACHE_MEGABYTES)
        (ours,) = side_by_side(3, partial(model.fit, rows, labels))
        (theirs,) = side_by_side(1, partial(peer.fit, rows, labels))
        yield Result(f"`fit`, {len(rows):,} rows of {case.name}", ours, "`SVC`", theirs, 15)
        ours, theirs = side_by_side(501, *(partial(m.predict, rows[:1]) for m in (model, peer)))
        yield Result(f"`predict`, one row of {case.name}", ours, "`SVC`", theirs, 2)


def small(*_: Path) -> Iterator[Result]:
    rows, labels = load_iris(return_X_y=True)
    models = widemargin.SVC(), sklearn.svm.SVC()
    ours, theirs = side_by_side(501, *(partial(model.fit, rows, labels) for model in models))
    yield Result(f"`fit`, {len(rows)} rows of iris", ours, "`SVC`", theirs, 1)
    ours, theirs = side_by_side(501, *(partial(model.predict, rows[:1]) for model in models))
    yield Result("`predict`, one row of iris", ours, "`SVC`", theirs, 2)


def grid(folder: Path, _: Path) -> Iterator[Result]:
    rows, labels = dense_rows(folder, GRID_SEARCH)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    search = widemargin.SVCCV(cv=folds, n_jobs=2)
    (ours,) = side_by_side(3, partial(search.fit, rows, labels))
    axes = {name: sorted(set(search.cv_results_[f"param_{name}"])) for name in ("C", "gamma")}
    peer = GridSearchCV(sklearn.svm.SVC(), axes, cv=folds, n_jobs=2)
    (theirs,) = side_by_side(1, partial(peer.fit, rows, labels))
    job = f"`SVCCV`, {len(search.cv_results_['params'])} points on {GRID_SEARCH.name}"
    yield Result(job, ours, "`GridSearchCV`, two jobs", theirs, 20)


PARTS: dict[str, Callable[[Path, Path], Iterator[Result]]] = {
    "tool": against_tool,
    "sklearn": against_sklearn,
    "small": small,
    "grid": grid,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--bin", type=Path, default=Path("bin"))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    title = f"Python, against scikit-learn {sklearn.__version__}"
    table(title, "Job", "Seconds", "Peer", "Its seconds", "Ratio", "Target")
    for part in options.parts:
        for result in PARTS[part](options.data, options.bin):
            ratio = Ratio(result.theirs / result.ours)
            times = f"{result.ours:.3g}", result.peer, f"{result.theirs:.3g}"
            row(result.job, *times, ratio, at_least(ratio, result.target))


if __name__ == "__main__":
    main()
