"""How many threads a call takes: `n_jobs`, within the limit that threadpoolctl has set."""

import os
import re

import threadpoolctl

from . import _core

LIBRARY_DEFAULT = 0  # OMP_NUM_THREADS, or else the process's share of the cores
MAX_THREADS = 64  # the library's limit for one context


def _default_threads() -> int:
    requested = re.match(r"\s*([1-9]\d*)", os.environ.get("OMP_NUM_THREADS", ""))
    return int(requested[1]) if requested else _core.count_cores()


class _Controller(threadpoolctl.LibController):  # type: ignore[misc]
    # The library has threads of its own, but they stand where other estimators have OpenMP's, and
    # that is the name under which programs limit those.
    user_api = "openmp"
    internal_api = "widemargin"
    filename_prefixes = ("libwidemargin.so",)
    check_symbols = ("wm_version",)

    limit: int | None = None

    def get_num_threads(self) -> int:
        return _Controller.limit or _default_threads()

    def set_num_threads(self, num_threads: int) -> None:
        # Leaving a `threadpool_limits` block sets the default again, which is to lift the limit.
        _Controller.limit = num_threads if 0 < num_threads != _default_threads() else None

    def get_version(self) -> str:
        return _core.VERSION


threadpoolctl.register(_Controller)


def threads_for(n_jobs: int | None) -> int:
    limit = _Controller.limit
    if n_jobs is None or n_jobs == -1:
        return min(limit, _default_threads(), MAX_THREADS) if limit else LIBRARY_DEFAULT
    requested = n_jobs if n_jobs > 0 else max(1, _default_threads() + 1 + n_jobs)
    return int(min(requested, limit or requested, MAX_THREADS))
