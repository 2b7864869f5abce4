"""Usage: grid_reference.py DATA CSV LIBSVM_FLAGS...

Recomputes a 5-fold grid's scores and spreads with LIBSVM, and prints those that differ.
"""

import csv
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from svmutil import svm_predict, svm_read_problem, svm_train

FOLDS = 5
FLAGS = {"C": "-c", "gamma": "-g", "nu": "-n", "tube": "-p"}
WORD = 2**64


def random_bits(seed, key):
    bits = (seed * 0xD1342543DE82EF95 + (key + 1) * 0x9E3779B97F4A7C15) % WORD
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % WORD
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % WORD
    return bits ^ bits >> 31


def folds_of(labels, stratified):
    classes = [1, -1] if set(labels) == {1, -1} else list(dict.fromkeys(labels))
    stream = random_bits(0, WORD - 2)
    keys = [
        (classes.index(label) if stratified else 0, random_bits(stream, row))
        for row, label in enumerate(labels)
    ]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__)) % FOLDS


def ranking(model, values, truth, size):
    ordered = couples = 0
    for pair, (first, second) in enumerate(combinations(model.get_labels(), 2)):
        gaps = values[truth == first, pair, None] - values[truth == second, pair]
        ordered += (np.sign(gaps) + 1).sum() / 2 / (size[first] * size[second])
        couples += gaps.size / (size[first] * size[second])
    return ordered, couples


def fold_score(metric, labels, rows, held_out, flags):
    """As a numerator and a denominator."""
    # Tied votes go to the first class, so the classes must come in the whole file's order.
    kept = sorted(np.flatnonzero(~held_out), key=lambda row: np.argmax(labels == labels[row]))
    model = svm_train(labels[kept].tolist(), rows[kept].tolist(), flags)
    truth = labels[held_out]
    predicted, _, values = svm_predict(truth.tolist(), rows[held_out].tolist(), model, "-q")
    size = dict(zip(*np.unique(labels, return_counts=True), strict=True))
    if metric == "auc":
        return ranking(model, np.array(values), truth, size)
    if metric == "mse":
        return ((predicted - truth) ** 2).sum(), len(truth)
    weight = np.array([1 if metric == "accuracy" else 1 / size[label] for label in truth])
    return weight @ (predicted == truth), weight.sum()


def main(data, table, *fixed):
    labels, rows = map(np.array, svm_read_problem(data))
    with Path(table).open() as lines:
        points = list(csv.DictReader(lines))
    metric = list(points[0])[-3]
    fold = folds_of(labels.tolist(), metric != "mse")
    for point in points:
        chosen = [f"{flag} {point[name]}" for name, flag in FLAGS.items() if name in point]
        flags = " ".join(["-q -e 1e-8", *fixed, *chosen])
        parts = np.array([fold_score(metric, labels, rows, fold == f, flags) for f in range(FOLDS)])
        wanted = parts[:, 0].sum() / parts[:, 1].sum(), np.std(parts[:, 0] / parts[:, 1], ddof=1)
        if not np.allclose([float(point[metric]), float(point["spread"])], wanted, rtol=1e-3):
            print(point, "should have", wanted)
    print(len(points), "points by", metric)


main(*sys.argv[1:])
