"""Running the other programs on a case. Each gives None for a case that it cannot take."""

import filecmp
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from cases import Case
from contestants import Bench, Outcome, read_score
from data_sets import HERE
from processes import PATIENCE, RunError, Time, measure

LIBSVM_CACHE = ["-m", "8000"]  # a case's own -m comes later, and wins


def fastest(*times: Time | None) -> Time | None:
    return min(filter(None, times), key=lambda t: (t.seconds, not t.finished), default=None)


def train_and_predict(
    bench: Bench, case: Case, training: Sequence[object], prediction: Sequence[object]
) -> Outcome:
    trained = bench.measure_peer(training)
    if not trained.time.finished:
        return Outcome(trained.time)
    if not case.has_model:
        return Outcome(trained.time, trained.megabytes, score=read_score(trained.output))
    if not case.predicts:
        return Outcome(trained.time, trained.megabytes)
    predicted = bench.measure_peer(prediction)
    score = read_score(predicted.output) if predicted.time.finished else None
    return Outcome(trained.time, trained.megabytes, predicted.time, score)


def scratch_files(bench: Bench) -> tuple[Path, Path]:
    return bench.scratch / "peer.model", bench.scratch / "peer.predictions"


def widemargin(bench: Bench, case: Case, tools: Path) -> Outcome:
    model, output = scratch_files(bench)
    training = bench.training_command(tools, case, model, bench.threads)
    prediction = bench.prediction_command(tools, case, model, output)
    return train_and_predict(bench, case, training, prediction)


def baseline(bench: Bench, case: Case) -> Outcome | None:
    """It is repeated as often as the build that it is set against."""
    often = replace(bench, peer_repeats=bench.repeats)
    return widemargin(often, case, bench.baseline) if bench.baseline else None


def exact(bench: Bench, case: Case) -> Outcome | None:
    """The same build, without the approximation."""
    if "--approximate" not in case.flags:
        return None
    flags = case.flags.replace(f"--approximate --rank {case.values['--rank']}", "")
    return widemargin(bench, replace(case, flags=flags), bench.tools)


def libsvm_grid(bench: Bench, case: Case) -> Outcome:
    """One cross-validation after another. The best point's model is left untrained."""
    seconds = 0.0
    for point in case.points():
        command = ["svm-train", "-q", *LIBSVM_CACHE, *point.flags.split(), bench.data.file(case)]
        time = bench.measure_peer(command, bench.limit - seconds).time
        if not time.finished:
            return Outcome(Time(bench.limit, finished=False))
        seconds += time.seconds
    return Outcome(Time(seconds))


def libsvm(bench: Bench, case: Case) -> Outcome | None:
    if case.is_grid:
        return libsvm_grid(bench, case)
    model, output = scratch_files(bench)
    train, test = bench.data.file(case), bench.data.file(case, "test")
    training = ["svm-train", "-q", *LIBSVM_CACHE, *case.flags.split(), train, model]
    prediction = ["svm-predict", *case.prediction_flags, test, model, output]
    return train_and_predict(bench, case, training, prediction)


def require_libsvm_labels(bench: Bench, case: Case, model: Path) -> None:
    """Given our model, svm-predict must write the labels that svm_predict last did."""
    output = scratch_files(bench)[1]
    command = ["svm-predict", bench.data.file(case, "test"), model, output]
    finished = measure(command, bench.limit, cpu_clock=bench.cpu_clock).time.finished
    if finished and not filecmp.cmp(output, bench.predictions, shallow=False):
        raise RunError(f"{case.name}: svm-predict gives other labels from the same model")


def liblinear(bench: Bench, case: Case) -> Outcome | None:
    """The hinge loss, with a bias that is penalised, and each class against the rest."""
    values = case.values
    if values.get("-t") != "0" or values.keys() - {"-t", "-c", "-v"}:
        return None
    model, output = scratch_files(bench)
    flags = [word for flag in ("-c", "-v") if flag in values for word in (flag, values[flag])]
    training = ["liblinear-train", "-q", "-s", 3, "-B", 1, *flags, bench.data.file(case), model]
    prediction = ["liblinear-predict", bench.data.file(case, "test"), model, output]
    return train_and_predict(bench, case, training, prediction)


def onedal_once(bench: Bench, case: Case, precision: str, limit: float) -> Outcome:
    parts = ["train", "test"] if case.predicts and "-v" not in case.values else ["train"]
    request = {
        "files": [str(bench.data.file(case, part)) for part in parts],
        "points": [point.values for point in case.points()],
        "precision": precision,
        "threads": bench.threads,
        "repeats": bench.peer_repeats,
        "limit": limit,
        "cpu_clock": bench.cpu_clock,
    }
    command = [bench.peer_python, HERE / "onedal_peer.py", json.dumps(request)]
    lines = measure(command, PATIENCE).output.splitlines()
    answer = {key: float(value) for key, _, value in (line.partition("=") for line in lines)}
    stopped = Time(limit, finished=False)
    if "fit" not in answer:
        return Outcome(stopped)
    prediction = Time(answer["predict"]) if "predict" in answer else stopped
    return Outcome(
        Time(answer["fit"]), None, prediction if "test" in parts else None, answer.get("score")
    )


def onedal(bench: Bench, case: Case) -> Outcome | None:
    """Each time is the faster precision's, and the score is that of the faster to train."""
    if case.values.get("-s") == "2":
        return None
    double = onedal_once(bench, case, "float64", bench.limit)
    # float32 matters only while it can still win.
    limit = max(time.seconds for time in (double.training, double.prediction) if time)
    single = onedal_once(bench, case, "float32", bench.limit if case.predicts else limit)
    best = min(double, single, key=lambda one: (one.training.seconds, not one.training.finished))
    return replace(best, prediction=fastest(double.prediction, single.prediction))


PEERS: dict[str, Callable[[Bench, Case], Outcome | None]] = {
    peer.__name__: peer for peer in (libsvm, liblinear, onedal, exact, baseline)
}
TITLES = {
    "libsvm": "LIBSVM",
    "liblinear": "LIBLINEAR",
    "onedal": "oneDAL",
    "exact": "Exact",
    "baseline": "Baseline",
}


def outcome_of(bench: Bench, peer: str, case: Case) -> Outcome | None:
    """None also for a peer that was not asked for. Two suites that share a case share the run."""
    if peer not in bench.peers:
        return None
    if (peer, case) not in bench.peer_outcomes:
        bench.peer_outcomes[peer, case] = PEERS[peer](bench, case)
    return bench.peer_outcomes[peer, case]


def training_time(bench: Bench, peer: str, case: Case) -> Time | None:
    outcome = outcome_of(bench, peer, case)
    return outcome.training if outcome else None


def prediction_time(bench: Bench, peer: str, case: Case) -> Time | None:
    outcome = outcome_of(bench, peer, case)
    return outcome.prediction if outcome else None
