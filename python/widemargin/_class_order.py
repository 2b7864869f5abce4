"""From the library's order and signs to scikit-learn's.

scikit-learn sorts its classes, and LIBSVM's files have them as they first appeared. In both, the
pairs are (0, 1), (0, 2), ..., (1, 2), ..., and a pair's value is positive for its first class. The
exception is that with only two classes scikit-learn's value is positive for the second.
"""

import numpy as np

from ._model import Model
from ._rows import Array


class ClassOrder:
    """Each array has, for a place in scikit-learn's order, the place in the model's."""

    def __init__(self, model: Model, classes: Array) -> None:
        count = model.classes
        self.classes = np.argsort(classes)
        first, second = (self.classes[side] for side in np.triu_indices(count, 1))
        low, high = np.minimum(first, second), np.maximum(first, second)
        self.pairs = low * (2 * count - low - 1) // 2 + high - low - 1
        self.pair_signs = np.where(first < second, 1.0, -1.0)
        self._binary_sign = -1.0 if count == 2 else 1.0
        self.value_signs = self.pair_signs * self._binary_sign
        self._sizes = model.class_sizes
        self._starts = np.cumsum(self._sizes) - self._sizes

    def vectors(self) -> Array:
        sizes = self._sizes[self.classes]
        shifts = self._starts[self.classes] - (np.cumsum(sizes) - sizes)
        return np.asarray(np.repeat(shifts, sizes) + np.arange(sizes.sum()))

    def dual_coefficients(self, coefficients: Array) -> Array:
        """A vector has a coefficient against each other class, in the order of those classes."""
        if (self.pair_signs > 0).all():
            return np.ascontiguousarray(coefficients.T * self._binary_sign)
        blocks = []
        for place, own in enumerate(self.classes):
            others = np.delete(self.classes, place)
            keeps_sign = (others < own) == (np.arange(len(others)) < place)
            block = coefficients[self._starts[own] :][: self._sizes[own], others - (others > own)]
            blocks.append(np.where(keeps_sign, block, -block))
        return np.ascontiguousarray(np.vstack(blocks).T * self._binary_sign)
