from collections.abc import Callable
from typing import Any

VERSION: str
DEVICE_AUTO: int
DEVICE_CPU: int
DEVICE_CUDA: int
GRID_SEARCH: int
FACTOR: int
INTERIOR_POINT: int
DECOMPOSITION: int
C_SVC: int
NU_SVC: int
ONE_CLASS: int
EPSILON_SVR: int
NU_SVR: int
LINEAR: int
POLYNOMIAL: int
RBF: int
SIGMOID: int
PRECOMPUTED: int
COSINE: int
NORMALIZED_POLYNOMIAL: int
LAPLACIAN: int
GAMMA_DEFAULT: int
GAMMA_SCALE: int
GAMMA_GIVEN: int
AUTOMATIC: int
STOPPED_EARLY: int
BADLY_SCALED: int
METRIC_ACCURACY: int
METRIC_BALANCED_ACCURACY: int
METRIC_AUC: int
METRIC_MSE: int
METRIC_F1: int
METRIC_AVERAGE_PRECISION: int
METRIC_MATTHEWS: int
METRIC_MAE: int
METRIC_R_SQUARED: int
COST: int
GAMMA: int
EPSILON: int
PARAMETERS: int
LIBSVM_FILE: int
PSVM_FOLDER: int

# Contexts, data and models are capsules. An array is anything with a contiguous buffer.
def context_create(
    threads: int,
    device: int,
    takes_signals: bool,
    on_progress: Callable[[int, int, int, int, int, float], None] | None,
    mpi_functions: object,
    communicator: int,
    /,
) -> object: ...
def context_free(context: object, /) -> None: ...
def count_cores() -> int: ...
def timings(context: object, /) -> bytes | None: ...
def data_create(context: object, rows: object, labels: object, weights: object, /) -> object: ...

# A problem is a context, its data and the settings.
def gamma(problem: tuple[object, object, object], /) -> float: ...
def train(problem: tuple[object, object, object], /) -> object: ...
def search(
    problem: tuple[object, object, object],
    folds: int,
    row_folds: object,
    metric: int,
    positive_label: object,
    costs: object,
    gammas: object,
    epsilons: object,
    /,
) -> tuple[object, dict[str, Any]]: ...
def model_describe(model: object, /) -> dict[str, Any]: ...
def model_vectors(model: object, /) -> tuple[bytearray | None, bytearray, bytearray | None]: ...
def model_create(**parts: object) -> object: ...
def model_weights(model: object, columns: int, weights: object, /) -> None: ...
def model_save(model: object, path: bytes, format: int, /) -> None: ...
def model_load(context: object, path: bytes, /) -> object: ...
def model_to_memory(model: object, /) -> bytes: ...
def model_from_memory(text: bytes, /) -> object: ...
def predict(
    context: object,
    model: object,
    rows: object,
    predictions: object,
    decision_values: object,
    probabilities: object,
    /,
) -> None: ...
def predict_table(
    context: object,
    model: object,
    table: object,
    predictions: object,
    decision_values: object,
    probabilities: object,
    /,
) -> int: ...
