"""Products with the kernel matrix between data rows and support vectors, a tile at a time."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from files import Model, Table

TILE_ROWS, TILE_VECTORS = 256, 512
LARGE_MATRIX = 10**7  # entries; below this a dense matrix is quicker than importing SciPy
SPARSE_DENSITY = 0.03
LEAST_EXPONENT = -700.0  # exp() is slow once it underflows


def as_matrices(data: Table, vectors: Table, may_be_sparse: bool) -> list:
    """Both tables over the features that either uses."""
    features = np.unique(np.concatenate([data.index, vectors.index]))
    size = len(data) * len(features)
    sparse = may_be_sparse and size > LARGE_MATRIX and len(data.value) < SPARSE_DENSITY * size
    matrices = []
    for table in data, vectors:
        shape = len(table), len(features)
        places = table.row, np.searchsorted(features, table.index)
        if sparse:
            from scipy.sparse import csr_array

            matrices.append(csr_array((table.value, places), shape))
        else:
            matrices.append(np.zeros(shape))
            matrices[-1][places] = table.value
    return matrices


def serials(table: Table) -> np.ndarray:
    """The value at index 0, by which a precomputed kernel numbers its rows."""
    result = np.zeros(len(table), dtype=np.int64)
    result[table.row[table.index == 0]] = table.value[table.index == 0]
    return result


def reciprocal_root(values: np.ndarray) -> np.ndarray:
    """1 / sqrt(v), and 0 where that is undefined."""
    return np.where(values > 0, values, np.inf) ** -0.5


class KernelMatrix:
    """K[i, v] = K(data row i, support vector v)."""

    def __init__(self, data: Table, model: Model):
        self.kind = model.kernel
        self.gamma = model.parameters.get("gamma", 1.0)
        self.coef0 = model.parameters.get("coef0", 0.0)
        self.degree = int(model.parameters.get("degree", 1))
        if self.kind == "precomputed":
            self.serial = serials(model.vectors)
            self.x = np.zeros((len(data), data.index_range[1] + 1))
            self.x[data.row, data.index] = data.value
            return
        self.x, self.z = as_matrices(data, model.vectors, self.kind != "laplacian")
        if self.kind == "rbf" and isinstance(self.x, np.ndarray):
            centre = self.x.mean(axis=0)  # or |x|^2 + |z|^2 - 2 x.z cancels away its digits
            self.x -= centre
            self.z -= centre
        self.xx = (self.x * self.x).sum(axis=1).reshape(-1, 1)
        self.zz = (self.z * self.z).sum(axis=1).ravel()

    def polynomial(self, dots: np.ndarray) -> np.ndarray:
        return (self.gamma * dots + self.coef0) ** self.degree

    def tile(self, rows: np.ndarray, vectors: slice) -> np.ndarray:
        if self.kind == "precomputed":
            return self.x[np.ix_(rows, self.serial[vectors])]
        x, z, xx, zz = self.x[rows], self.z[vectors], self.xx[rows], self.zz[vectors]
        if self.kind == "laplacian":
            distances = sum(abs(x[:, k, None] - z[:, k]) for k in range(x.shape[1]))
            return np.exp(-self.gamma * (distances + np.zeros((len(x), len(z)))))
        dots = (x * (2 * self.gamma) if self.kind == "rbf" else x) @ z.T
        if not isinstance(dots, np.ndarray):
            dots = dots.toarray()
        match self.kind:
            case "linear":
                return dots
            case "polynomial":
                return self.polynomial(dots)
            case "sigmoid":
                return np.tanh(self.gamma * dots + self.coef0)
            case "cosine":
                return dots * reciprocal_root(xx) * reciprocal_root(zz)
            case "normalized_polynomial":
                return self.polynomial(dots) * reciprocal_root(
                    self.polynomial(xx) * self.polynomial(zz)
                )
            case "rbf":
                dots -= self.gamma * xx
                dots -= self.gamma * zz
                return np.exp(np.maximum(dots, LEAST_EXPONENT, out=dots), out=dots)
        raise ValueError(f"unknown kernel {self.kind}")

    def times(self, rows: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """K[rows] @ coefficients."""
        product = np.zeros((len(rows), coefficients.shape[1]))

        def add_band(first: int) -> None:
            band = slice(first, first + TILE_ROWS)
            for start in range(0, len(coefficients), TILE_VECTORS):
                vectors = slice(start, start + TILE_VECTORS)
                product[band] += self.tile(rows[band], vectors) @ coefficients[vectors]

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(add_band, range(0, len(rows), TILE_ROWS)))
        return product
