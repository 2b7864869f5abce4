"""A model that the library holds, with its arrays in the library's own order and signs."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike

from . import _core
from ._context import open_context
from ._rows import Array, Matrix, Rows, contiguous
from ._table import Table

# In products of two features. Less than this takes one thread about a millisecond, which does not
# repay starting the others.
LEAST_WORK_FOR_THREADS = 1 << 22


class Kernel(NamedTuple):
    """widemargin.h's wm_kernel."""

    type: int
    degree: int
    gamma: float
    coef0: float

    @property
    def has_gamma(self) -> bool:
        return self.type not in (_core.LINEAR, _core.PRECOMPUTED, _core.COSINE)


def _view(memory: bytearray | None, dtype: DTypeLike = np.float64) -> Array:
    return np.frombuffer(memory or bytearray(), dtype)


class Model:
    """Read-only. The arrays are those of wm_model_info, and are empty where it has NULL."""

    def __init__(self, handle: object, is_loaded: bool = False) -> None:
        info = _core.model_describe(handle)
        self.handle = handle
        self.is_loaded = is_loaded
        self.formulation: int = info["formulation"]
        self.kernel = Kernel(*info["kernel"])
        self.classes: int = info["classes"]
        self.count: int = info["count"]
        self.columns: int = info["columns"]
        self.entries: int = info["entries"]
        self.warnings: int = info["warnings"]
        self.iterations: list[int] = info["iterations"]
        self.required_columns: int = info["required_columns"]
        self.class_names: tuple[str, ...] = info["class_names"]
        self.column_names: tuple[str, ...] = info["column_names"]
        self.is_text_column: tuple[bool, ...] = info["is_text_column"]
        self.labels = _view(info["labels"], np.int32)
        self.class_sizes = _view(info["class_sizes"], np.int64)
        self.vector_rows = _view(info["vector_rows"], np.int32)
        self.coefficients = _view(info["coefficients"]).reshape(self.count, self.classes - 1)
        self.rho = _view(info["rho"])
        self.probability_a = _view(info["probability_a"])
        self.probability_b = _view(info["probability_b"])

    def vectors(self) -> Rows:
        """Sparse, with the indices of the model's file."""
        values, starts, indices = _core.model_vectors(self.handle)
        arrays = _view(values), _view(starts, np.int64), _view(indices, np.int32)
        return Rows(self.count, self.columns, *arrays, one_based=True)

    def vector_matrix(self, columns: int, first_index: int) -> Matrix:
        _, _, values, starts, indices, _, _ = self.vectors()
        assert indices is not None
        return scipy.sparse.csr_array(
            (values, indices - first_index, starts), shape=(self.count, columns)
        )

    def linear_weights(self, columns: int, first_index: int) -> Matrix:
        """A sparse row for each pair. Only the columns in use take memory on the way."""
        vectors = self.vectors()
        assert vectors.indices is not None
        used, indices = np.unique(vectors.indices, return_inverse=True)
        compact = Rows(self.count, len(used), vectors.values, vectors.starts, indices.astype("i4"))
        weights = np.zeros((len(self.rho), len(used)))
        _core.model_weights(_core.model_create(**self._parts(compact)), len(used), weights)
        found = scipy.sparse.csr_array(weights)
        return scipy.sparse.csr_array(
            (found.data, used[found.indices] - first_index, found.indptr),
            shape=(len(self.rho), columns),
        )

    def predict(
        self,
        rows: Rows | Table,
        n_jobs: int | None,
        device: str,
        predictions: Array | None = None,
        decision_values: Array | None = None,
        probabilities: Array | None = None,
    ) -> None:
        """Fills the arrays that it is given."""
        outputs = predictions, decision_values, probabilities
        work = rows.rows * (self.entries + self.count * self.classes + len(self.rho))
        if rows.rows == 1 or work < LEAST_WORK_FOR_THREADS:
            self._predict_in(None, rows, outputs)
        else:
            with open_context(n_jobs, device) as context:
                self._predict_in(context, rows, outputs)

    def _predict_in(
        self, context: object, rows: Rows | Table, outputs: tuple[object, object, object]
    ) -> None:
        if isinstance(rows, Rows):
            _core.predict(context, self.handle, rows, *outputs)
        elif unseen := _core.predict_table(context, self.handle, rows, *outputs):
            message = f"cells with a category that training never saw, and so with none: {unseen}"
            warnings.warn(message, UserWarning, stacklevel=5)

    def with_names(self, class_names: tuple[str, ...], column_names: tuple[str, ...]) -> "Model":
        """Either may be empty. A column's imputed value is its mean over the support vectors."""
        names: dict[str, object] = {"class_names": class_names} if class_names else {}
        if not class_names and not column_names:
            return self
        vectors = self.vectors()
        if column_names:
            assert vectors.indices is not None
            weights = vectors.values / max(self.count, 1)
            means = np.bincount(vectors.indices - 1, weights, len(column_names))
            names |= {"column_names": column_names, "fills": contiguous(means)}
        try:
            return Model(_core.model_create(**self._parts(vectors), **names))
        except ValueError as error:
            if column_names and "column" in str(error):
                raise ValueError(f'{error}; format="libsvm" saves no column names') from None
            raise

    def _parts(self, vectors: Rows) -> dict[str, Any]:
        optional = ("labels", "class_sizes", "probability_a", "probability_b")
        return {
            "formulation": self.formulation,
            "kernel": tuple(self.kernel),
            "classes": self.classes,
            "vectors": tuple(vectors),
            "coefficients": self.coefficients,
            "rho": self.rho,
            **{
                name: getattr(self, name) if getattr(self, name).size else None for name in optional
            },
        }

    def __reduce__(self) -> tuple[Callable[[Any], "Model"], tuple[Any]]:
        # A file may hold more than wm_model_create() takes, so a loaded model stays text.
        if self.is_loaded:
            return model_from_text, (_core.model_to_memory(self.handle),)
        return model_from_parts, (self._parts(self.vectors()),)


# Pickles name these two functions.


def model_from_text(text: bytes) -> Model:
    return Model(_core.model_from_memory(text), is_loaded=True)


def model_from_parts(parts: dict[str, Any]) -> Model:
    def native(part: object) -> object:
        """joblib maps arrays from its file, wherever they lie in it."""
        if isinstance(part, tuple):
            return tuple(map(native, part))
        if isinstance(part, np.ndarray):
            return contiguous(part, part.dtype.newbyteorder("="))
        return part

    return Model(_core.model_create(**{name: native(part) for name, part in parts.items()}))
