"""The optimality conditions of the five formulations.

Each is: minimise b'Kb / 2 + c'b over coefficients b of two signs, within bounds and with fixed
sums. With the score s = -(Kb + c), a solution has a bias for each sum that is at least the score of
every coefficient that can rise, and at most that of every one that can fall.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from files import Model, RejectedError, Table
from flags import Settings
from kernels import KernelMatrix
from matching import number_points, share_out

ROUNDING = 1e-9  # relative: what bounds and sums may be missed by
RESIDUE = 1e-13  # relative: what sharing out may leave on a row that should have nothing


@dataclass
class Side:
    """The variables of one sign: b = sign * alpha, with 0 <= alpha <= bound."""

    sign: int
    alpha: np.ndarray
    bound: np.ndarray
    kb: np.ndarray
    c: np.ndarray

    def objective(self) -> float:
        return float(self.sign * self.alpha @ (self.kb / 2 + self.c))

    def bias_range(self) -> tuple[float, float]:
        if (self.alpha > self.bound * (1 + ROUNDING)).any():
            raise RejectedError("a coefficient is past its bound")
        can_grow = self.alpha < self.bound * (1 - ROUNDING)
        can_shrink = self.alpha > np.minimum(self.bound, self.alpha.max(initial=0)) * RESIDUE
        rises, falls = (can_grow, can_shrink) if self.sign > 0 else (can_shrink, can_grow)
        score = -(self.kb + self.c)
        return score[rises].max(initial=-np.inf), score[falls].min(initial=np.inf)


@dataclass
class Verdict:
    objective: float
    violation: float


def violation(sides: list[Side], bias: float | None) -> float:
    """For sides that share a sum: LIBSVM's stopping measure, or the bias's error if larger."""
    ranges = np.array([side.bias_range() for side in sides])
    low, high = ranges[:, 0].max(), ranges[:, 1].min()
    errors = [0.0, low - high] if bias is None else [0.0, low - high, low - bias, bias - high]
    return float(np.max(errors))


def require_equal(actual: float, wanted: float, what: str) -> None:
    if not abs(actual - wanted) <= ROUNDING * (abs(actual) + abs(wanted)):
        raise RejectedError(f"{what}: {actual:.12g} against {wanted:.12g}")


def require_balance(positive: Side, negative: Side) -> None:
    require_equal(positive.alpha.sum(), negative.alpha.sum(), "the two signs' sums differ")


def one_sum_verdict(sides: list[Side], rho: float) -> Verdict:
    return Verdict(sum(side.objective() for side in sides), violation(sides, -rho))


class Problem:
    """A model beside the data and settings that it should solve."""

    def __init__(self, data: Table, weights: np.ndarray, model: Model, settings: Settings):
        self.model, self.settings, self.weights = model, settings, weights
        self.targets = data.heads[:, 0]
        self.kernel = KernelMatrix(data, model)
        self.row_point, self.vector_point = number_points(data, model)

    def alphas(
        self, rows: np.ndarray, vectors: np.ndarray, sizes: np.ndarray, bound: np.ndarray, sign: int
    ) -> np.ndarray:
        """Per row, its share of the given sizes of the given vectors."""
        if (sizes < 0).any():
            raise RejectedError("a coefficient has the wrong sign")
        _, point = np.unique(
            np.concatenate([self.row_point[rows], self.vector_point[vectors]]), return_inverse=True
        )
        totals = np.bincount(point[len(rows) :], sizes, minlength=len(point)).astype(float)
        return share_out(totals, point[: len(rows)], bound, sign * self.targets[rows])

    def verdicts(self) -> list[Verdict]:
        if self.model.formulation.endswith("svc"):
            return list(self.class_pairs())
        rows = np.flatnonzero(self.weights)
        kb = self.kernel.times(rows, self.model.vectors.heads)[:, 0]
        if self.model.formulation == "one_class":
            return [self.one_class(rows, kb)]
        return [self.regression(rows, kb)]

    def one_class(self, rows: np.ndarray, kb: np.ndarray) -> Verdict:
        b, bound = self.model.vectors.heads[:, 0], self.weights[rows]
        require_equal(b.sum(), self.settings.nu * bound.sum(), "the sum is not nu times the rows")
        alpha = self.alphas(rows, np.arange(len(b)), b, bound, 1)
        return one_sum_verdict([Side(1, alpha, bound, kb, 0 * kb)], self.model.rho[0])

    def regression(self, rows: np.ndarray, kb: np.ndarray) -> Verdict:
        b, bound = self.model.vectors.heads[:, 0], self.settings.cost * self.weights[rows]
        has_nu = self.model.formulation == "nu_svr"
        tube = 0 if has_nu else self.settings.tube
        sides = []
        for sign in 1, -1:
            vectors = np.flatnonzero(sign * b > 0)
            alpha = self.alphas(rows, vectors, sign * b[vectors], bound, sign)
            sides.append(Side(sign, alpha, bound, kb, sign * tube - self.targets[rows]))
        require_balance(*sides)
        verdict = one_sum_verdict(sides, self.model.rho[0])
        # nu-SVR that leaves part of its budget unspent has a tube of 0, as just checked.
        budget = self.settings.nu * bound.sum()
        if has_nu and abs(b).sum() >= budget * (1 - ROUNDING):
            require_equal(abs(b).sum(), budget, "the sum is not C times nu times the rows")
            low, high = np.mean([side.bias_range() for side in sides], axis=0)
            bias = -self.model.rho[0]
            gaps = [violation([side], None) for side in sides]
            verdict.violation = float(np.max([*gaps, low - bias, bias - high]))
        return verdict

    def class_factors(self, members: list[np.ndarray]) -> np.ndarray:
        """What multiplies the bounds of each class. As in LIBSVM, -w is for C-SVC alone."""
        factors = np.ones(len(members))
        if self.settings.balanced:
            sizes = np.array([self.weights[rows].sum() for rows in members])
            factors = sizes.mean() / sizes
        if self.model.formulation == "c_svc":
            for label, factor in self.settings.class_weights:
                factors[self.model.labels == label] *= factor
        return factors

    def against_each_class(self, own: int) -> np.ndarray:
        """Column j holds every vector's coefficient in the pair of classes own and j."""
        of_class, stored = self.model.vector_class, self.model.vectors.heads
        coefficients = np.zeros((len(stored), len(self.model.labels)))
        coefficients[of_class == own] = np.insert(stored[of_class == own], own, 0, axis=1)
        others = np.flatnonzero(of_class != own)
        coefficients[others, of_class[others]] = stored[others, own - (own > of_class[others])]
        return coefficients

    def class_pairs(self) -> Iterator[Verdict]:
        labels, used = self.model.labels, self.weights > 0
        if sorted(labels) != sorted(np.unique(self.targets[used])):
            raise RejectedError("the model's classes are not the data's")
        members = [np.flatnonzero(used & (self.targets == label)) for label in labels]
        vectors = [np.flatnonzero(self.model.vector_class == k) for k in range(len(labels))]
        kb = [self.kernel.times(rows, self.against_each_class(k)) for k, rows in enumerate(members)]
        factors = self.class_factors(members)
        for pair, rho in zip(combinations(range(len(labels)), 2), self.model.rho, strict=True):
            ends = [(1, *pair), (-1, *reversed(pair))]
            sizes = [
                sign * self.model.vectors.heads[vectors[own], other - (other > own)]
                for sign, own, other in ends
            ]
            bounds = [factors[own] * self.weights[members[own]] for own in pair]
            if self.model.formulation == "nu_svc":
                # The file holds the solution divided by its margin.
                margin = self.settings.nu * sum(map(np.sum, bounds)) / sum(map(np.sum, sizes))
                target = 0
            else:
                bounds = [self.settings.cost * bound for bound in bounds]
                margin = target = 1
            sides = []
            for (sign, own, other), size, bound in zip(ends, sizes, bounds):
                alpha = self.alphas(members[own], vectors[own], margin * size, bound, sign)
                c = np.full(len(bound), -sign * target)
                sides.append(Side(sign, alpha, bound, margin * kb[own][:, other], c))
            require_balance(*sides)
            verdict = one_sum_verdict(sides, rho)
            if self.model.formulation == "nu_svc":
                errors = [violation([side], -margin * (rho + side.sign)) for side in sides]
                verdict.violation = float(np.max(errors))
            yield verdict
