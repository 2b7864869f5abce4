"""Usage: generate.py NAME TRAIN TEST

Writes the two files of one of the data sets in shapes.py. The name is the seed.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from shapes import SHAPES, Shape

Array = Any  # Debian's NumPy and SciPy are not there when the types are checked
Random = Any
Rows = tuple[Array, Array]  # the features, dense or sparse, and the labels

WAVES = 6  # in a surface: enough that no low-degree polynomial fits it
KEYWORDS = 50  # of a class of text
STOP_WORDS = 15  # the commonest words, which text is usually rid of
LEVELS = 12  # of a categorical column


def power_law(count: int, power: float, skipped: int = 0) -> Array:
    shares = np.arange(skipped + 1.0, skipped + count + 1) ** -power
    return shares / shares.sum()


def draw_classes(shape: Shape, random: Random) -> Array:
    """Each file has the classes in their exact shares, in random order."""
    bounds = np.cumsum(power_law(shape.classes, shape.skew))
    places = [(random.permutation(n) + 0.5) / n for n in (shape.rows, shape.test_rows)]
    return np.searchsorted(bounds, np.concatenate(places))


def clusters(shape: Shape, random: Random) -> Rows:
    """A mixture of Gaussians, whose centres have a variance of 1 in the mean feature."""
    labels = draw_classes(shape, random)
    centres = random.standard_normal((shape.classes, shape.modes, shape.features))
    points = centres[labels, random.integers(shape.modes, size=len(labels))]
    points += shape.noise * random.standard_normal(points.shape)
    if shape.decay:  # and turned, so that no feature is more telling than another
        spreads = np.sqrt(shape.features * power_law(shape.features, 2 * shape.decay))
        axes = np.linalg.svd(random.standard_normal((shape.features,) * 2))[0]
        points = points @ (spreads[:, None] * axes)
    return points, labels + 1


def directions(shape: Shape, random: Random) -> Rows:
    """Rows of length 1, as a neural network's embeddings are."""
    points, labels = clusters(shape, random)
    return points / np.linalg.norm(points, axis=1, keepdims=True), labels


def amounts(shape: Shape, random: Random) -> Rows:
    """Log-normal features, left unscaled: positive, with outliers, and in different units."""
    points, labels = clusters(shape, random)
    return np.exp(points / points.std() + random.standard_normal(shape.features)), labels


def labels_of(shape: Shape, random: Random, signal: Array) -> Array:
    """The noisy signal itself for regression, and otherwise its quantile."""
    values = signal / signal.std() + shape.noise * random.standard_normal(len(signal))
    if not shape.classes:
        return values
    cuts = np.quantile(values, np.cumsum(power_law(shape.classes, shape.skew))[:-1])
    return np.searchsorted(cuts, values) + 1


def surface(shape: Shape, random: Random) -> Rows:
    """A sum of plane waves over a cube."""
    points = random.uniform(-1, 1, (shape.rows + shape.test_rows, shape.features))
    frequencies = random.normal(0, 3 / np.sqrt(shape.features), (shape.features, WAVES))
    heights = np.sin(points @ frequencies + random.uniform(0, 2 * np.pi, WAVES)).sum(axis=1)
    return points, labels_of(shape, random, heights)


def categories(shape: Shape, random: Random) -> Rows:
    """Categorical columns as indicators, with an effect for each level and each adjacent pair."""
    columns, count = shape.features // LEVELS, shape.rows + shape.test_rows
    levels = random.choice(LEVELS, (count, columns), p=power_law(LEVELS, shape.decay))
    effects = random.standard_normal((columns, LEVELS, LEVELS))
    effects += random.standard_normal((columns, LEVELS, 1))
    signal = effects[np.arange(columns), levels, np.roll(levels, 1, axis=1)].sum(axis=1)
    return np.eye(LEVELS)[levels].reshape(count, -1), labels_of(shape, random, signal)


def text(shape: Shape, random: Random) -> Rows:
    """TF-IDF rows of length 1. For each of its class's keywords, a row has `noise` other words."""
    labels = draw_classes(shape, random)
    document = np.repeat(np.arange(len(labels)), shape.nonzeros)
    shares = power_law(shape.features, shape.decay, STOP_WORDS)
    words = random.choice(shape.features, len(document), p=shares)
    keywords = random.integers(shape.features // 8, size=(shape.classes, KEYWORDS))
    telling = np.flatnonzero(random.random(len(words)) < 1 / (1 + shape.noise))
    words[telling] = keywords[
        labels[document[telling]], random.integers(KEYWORDS, size=len(telling))
    ]
    rows = csr_matrix((np.ones(len(words)), (document, words)))
    rows.data *= np.log1p(len(labels) / np.bincount(rows.indices)[rows.indices])
    lengths = np.sqrt(np.add.reduceat(rows.data**2, rows.indptr[:-1]))
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows, labels + 1


FAMILIES: dict[str, Callable[[Shape, Random], Rows]] = {
    family.__name__: family for family in (clusters, directions, amounts, surface, categories, text)
}


def write(path: Path, features: Array, labels: Array) -> None:
    """The file takes its name once it is whole."""
    rows, partial = csr_matrix(features), path.with_name(f"{path.name}.partial")
    with partial.open("w") as file:
        for label, start, end in zip(labels.tolist(), rows.indptr, rows.indptr[1:]):
            pairs = zip((rows.indices[start:end] + 1).tolist(), rows.data[start:end].tolist())
            print(f"{label:.6g}", " ".join([f"{i}:{value:.5g}" for i, value in pairs]), file=file)
    partial.rename(path)


def main() -> None:
    name, train, test = sys.argv[1:]
    shape = SHAPES[name]
    features, labels = FAMILIES[shape.family](shape, np.random.default_rng(list(name.encode())))
    write(Path(train), features[: shape.rows], labels[: shape.rows])
    write(Path(test), features[shape.rows :], labels[shape.rows :])


if __name__ == "__main__":
    main()
