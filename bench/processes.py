"""Timing whole processes."""

import math
import os
import resource
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

PATIENCE = 3600.0  # seconds, for what has no limit of its own
TIMER_SIGNALS = (-signal.SIGALRM, -signal.SIGPROF)  # how a command that limits itself ends


@dataclass(frozen=True)
class Time:
    seconds: float
    finished: bool = True  # if not, seconds is the limit at which it was stopped

    def __str__(self) -> str:
        return f"{self.seconds:.3g}" if self.finished else f"over {self.seconds:.3g}"


@dataclass(frozen=True)
class Run:
    time: Time
    megabytes: float  # Linux starts this peak at the parent's, so the parent must stay small
    output: str


class RunError(Exception):
    """A command failed, or a model is wrong."""


class OutOfTimeError(RunError):
    """A command was stopped at its limit."""


def measure_once(command: Sequence[object], limit: float, cpu_clock: bool) -> Run:
    """A timer ends the command, since waiting with a timeout polls."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        if cpu_clock:  # a second is spare, as the kernel counts roughly
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (math.ceil(limit) + 1,) * 2)
        # Popen.terminate() might reap the process, and take its usage with it.
        ending = process.pid, signal.SIGTERM
        timer = threading.Timer(PATIENCE if cpu_clock else limit, os.kill, ending)
        timer.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            timer.cancel()
        seconds = usage.ru_utime + usage.ru_stime if cpu_clock else time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        finished = seconds < limit and process.returncode not in TIMER_SIGNALS
        if finished and process.returncode:
            message = errors.read().strip()
            raise RunError(f"status {process.returncode}: {' '.join(words)}\n{message}")
        return Run(Time(min(seconds, limit), finished), usage.ru_maxrss * 1024e-6, output.read())


def measure(
    command: Sequence[object], limit: float, repeats: int = 1, cpu_clock: bool = False
) -> Run:
    """The median time, or the first run that passes the limit."""
    runs = []
    for _ in range(repeats):
        runs.append(measure_once(command, limit, cpu_clock))
        if not runs[-1].time.finished:
            return runs[-1]
    seconds = statistics.median(each.time.seconds for each in runs)
    return Run(Time(seconds), max(each.megabytes for each in runs), runs[-1].output)


def require_finished(result: Run, command: Sequence[object]) -> Run:
    if not result.time.finished:
        words = " ".join(map(str, command))
        raise OutOfTimeError(f"stopped after {result.time.seconds:.3g} s: {words}")
    return result


def run(command: Sequence[object], limit: float = PATIENCE) -> tuple[float, str]:
    """The seconds and output of a command that must finish."""
    result = require_finished(measure(command, limit), command)
    return result.time.seconds, result.output
