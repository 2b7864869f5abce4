"""The progress bar of `verbose`, on standard error."""

import math
import sys
import time

from . import _core

BAR_WIDTH = 20  # leaves room for the longest stage within 80 columns
STAGES = {
    _core.FACTOR: "factor column {step}",
    _core.INTERIOR_POINT: "interior point, gap {distance:.2g}",
    _core.DECOMPOSITION: "violation {distance:.2g}",
}


class ProgressBar:
    def __init__(self, title: str, tolerance: float) -> None:
        self._title = title
        self._tolerance = tolerance
        self._start = time.monotonic()
        self._width = 0
        self._activity: int | None = None
        self._fraction = self._worst_violation = 0.0

    def update(
        self, activity: int, done: int, total: int, stage: int, step: int, distance: float
    ) -> None:
        if activity != self._activity:
            self._activity, self._fraction = activity, 0.0
        solved = self._share_solved(distance) if stage == _core.DECOMPOSITION else 0.0
        self._fraction = max(self._fraction, min((done + solved) / max(total, 1), 1.0))
        if activity == _core.GRID_SEARCH or total > 1:
            self._draw(f"{done} of {total} problems")
        else:
            self._draw(STAGES.get(stage, "").format(step=step, distance=distance))

    def finish(self, summary: str) -> None:
        self._fraction = 1.0
        self._draw(summary, end="\n")

    def abandon(self) -> None:
        self._draw("stopped", end="\n")

    def _share_solved(self, violation: float) -> float:
        """The violation falls about geometrically, so its logarithm measures the way covered."""
        if not self._tolerance < violation < math.inf:
            return float(violation <= self._tolerance)
        self._worst_violation = worst = max(self._worst_violation, violation)
        return math.log(worst / violation) / math.log(worst / self._tolerance)

    def _draw(self, detail: str, end: str = "") -> None:
        bar = "#" * int(BAR_WIDTH * self._fraction)
        seconds = time.monotonic() - self._start
        line = f"{self._title} [{bar:{BAR_WIDTH}}] {self._fraction:4.0%} {seconds:.1f} s  {detail}"
        self._width = max(self._width, len(line))
        print(f"\r{line:{self._width}}", end=end, file=sys.stderr, flush=True)
