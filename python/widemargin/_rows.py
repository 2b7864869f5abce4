"""Arrays in the form that the library takes, copied only where their type or layout forces it."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike, NDArray
from sklearn import get_config

Array = NDArray[Any]
Matrix = Any  # an array, a sparse matrix, a data frame, or whatever a callable kernel takes

REAL_TYPES = (np.float64, np.float32)
NUMERIC_KINDS = "fiub"  # as dtype.kind has them


class Rows(NamedTuple):
    """widemargin.h's wm_rows."""

    rows: int
    columns: int
    values: Array
    starts: Array | None = None
    indices: Array | None = None
    one_based: bool = False
    precomputed: bool = False

    @property
    def is_sparse(self) -> bool:
        return self.starts is not None


def contiguous(values: object, dtype: DTypeLike = np.float64) -> Array:
    array = np.asarray(values, dtype=dtype, order="C")
    return array if array.flags.aligned else array.copy()


def _reals(values: Array) -> Array:
    return contiguous(values, np.float32 if values.dtype == np.float32 else np.float64)


def _check_structure(matrix: Matrix) -> None:
    """SciPy builds a matrix without these checks, and its own routines may then crash on it."""
    starts, indices = matrix.indptr, matrix.indices
    if (
        len(starts) != matrix.shape[0] + 1
        or starts[0] != 0
        or (starts[1:] < starts[:-1]).any()
        or starts[-1] > min(len(indices), len(matrix.data))
    ):
        raise ValueError("the sparse matrix's indptr does not fit its shape and its entries")
    # The library checks the indices too, but narrowing one could have brought it back in range.
    if indices.itemsize > 4 and ((indices < 0) | (indices >= matrix.shape[1])).any():
        raise ValueError("the sparse matrix has a column outside its shape")


def rows_of(matrix: Matrix, precomputed: bool = False) -> Rows:
    """From a two-dimensional array or a CSR matrix, neither of which is changed."""
    count, columns = matrix.shape
    if isinstance(matrix, np.ndarray):
        return Rows(count, columns, _reals(matrix), None, None, False, precomputed)
    _check_structure(matrix)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    starts = contiguous(matrix.indptr, np.int64)
    indices = contiguous(matrix.indices[: starts[-1]], np.int32)
    return Rows(count, columns, _reals(matrix.data[: starts[-1]]), starts, indices)


def sparse_result(*arguments: object, shape: tuple[int, int] | None = None) -> Matrix:
    """A CSR matrix of the class that scikit-learn is configured to return."""
    arrays = get_config().get("sparse_interface") == "sparray"
    return (scipy.sparse.csr_array if arrays else scipy.sparse.csr_matrix)(*arguments, shape=shape)
