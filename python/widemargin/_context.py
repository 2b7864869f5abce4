"""The library's contexts. Each lasts for one method call, so estimators hold no threads, and can be
forked and shared between threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from . import _core
from ._progress import ProgressBar
from ._ranks import Ranks
from ._threads import threads_for

DEVICES = {"auto": _core.DEVICE_AUTO, "cpu": _core.DEVICE_CPU, "cuda": _core.DEVICE_CUDA}
ALONE = Ranks()


@contextmanager
def open_context(
    n_jobs: int | None = None,
    device: str = "auto",
    ranks: Ranks = ALONE,
    bar: ProgressBar | None = None,
) -> Iterator[object]:
    """Collective."""
    takes_signals = threading.current_thread() is threading.main_thread()
    context = _core.context_create(
        threads_for(n_jobs),
        DEVICES[device],
        takes_signals,
        bar.update if bar else None,
        ranks.mpi_functions,
        ranks.handle,
    )
    try:
        yield context
    finally:
        _core.context_free(context)
