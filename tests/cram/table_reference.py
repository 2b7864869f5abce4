"""Usage: table_reference.py TABLE LABEL FOLDS METRIC LIBSVM_FLAGS

Cross-validates a table with LIBSVM, on the folds of a file, and prints the score. Each fold's
scaling, imputed values, categories and gamma come from its training rows alone.
"""

import csv
import sys
from itertools import permutations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from svmutil import svm_predict, svm_train

Reals = NDArray[np.float64]
Marks = NDArray[np.bool_]


def prepare(cells: list[str], training: Marks) -> Reals:
    texts = np.array(cells)
    known = texts != "NA"
    if texts[known][0][0].isalpha():
        names, counts = np.unique(texts[known & training], return_counts=True)
        return np.array(np.where(known, texts, names[counts.argmax()])[:, None] == names, float)
    numbers = np.where(known, texts, "nan").astype(float)
    numbers[~known] = numbers[known & training].mean()
    return np.array((numbers - numbers[training].mean()) / numbers[training].std())[:, None]


def average_precision(values: Reals, positive: Marks) -> float:
    return float(np.mean([positive[values >= value].mean() for value in values[positive]]))


def pooled_score(metric: str, truth: Reals, predicted: Reals) -> float:
    errors = predicted - truth
    actual, given = (labels[:, None] == np.unique(truth) for labels in (truth, predicted))
    correct = (actual & given).sum(0)
    t, p = actual - actual.mean(0), given - given.mean(0)
    scores = {
        "accuracy": lambda: 100 * (errors == 0).mean(),
        "balanced-accuracy": lambda: 100 * (correct / actual.sum(0)).mean(),
        "f1": lambda: (2 * correct / (actual.sum(0) + given.sum(0))).mean(),
        "mcc": lambda: (t * p).sum() / np.sqrt((t * t).sum() * (p * p).sum()),
        "mae": lambda: np.abs(errors).mean(),
        "r2": lambda: 1 - (errors**2).mean() / truth.var(),
    }
    return float(scores[metric].__call__())


def main() -> None:
    table, label, folds_file, metric, flags = sys.argv[1:]
    names, *rows = csv.reader(Path(table).read_text().splitlines())
    columns = {name: [row[k] for row in rows] for k, name in enumerate(names)}
    texts = columns.pop(label)
    is_class = texts[0][0].isalpha()
    labels = np.array(np.unique(texts, return_inverse=True)[1] if is_class else texts, float)
    folds = np.array(Path(folds_file).read_text().split())
    held = folds != "-1"
    predicted = np.zeros(len(labels))
    precision = np.zeros(2)
    for fold in np.unique(folds[held]):
        training = folds != fold
        x = np.hstack([prepare(cells, training) for cells in columns.values()])
        gamma = float(1 / (x.shape[1] * x[training].var()))
        model = svm_train(labels[training].tolist(), x[training].tolist(), f"-q -g {gamma} {flags}")
        truth = labels[~training]
        predicted[~training], _, values = svm_predict([], x[~training].tolist(), model, "-q")
        order = model.get_labels() if metric == "average-precision" else []
        pairs = [(a, b) for k, a in enumerate(order) for b in order[k + 1 :]]
        for own, other in permutations(order, 2):
            first = (own, other) in pairs
            value = np.array(values)[:, pairs.index((own, other) if first else (other, own))]
            both = (truth == own) | (truth == other)
            weight = (truth == own).sum() / (labels[held] == own).sum()
            ranked = average_precision(value[both] * (1 if first else -1), truth[both] == own)
            precision += weight * ranked, weight
    if metric == "average-precision":
        print(precision[0] / precision[1])
    else:
        print(pooled_score(metric, labels[held], predicted[held]))


main()
