"""The suites on shapes of data: each case is trained, checked and predicted beside its peers."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass

import cases
from cases import Case, Floor
from contestants import Bench, Outcome, best_point, read_score
from peers import TITLES, fastest, outcome_of, require_libsvm_labels
from processes import Time
from report import Ratio, at_least, attempt, chosen, row, score_text, speedup, table, verdict

RIVALS = ("libsvm", "liblinear", "onedal")
SHORT_JOB = 0.05  # seconds: under this, a ratio measures the loading of libraries
SWEEP_TARGETS = {"training": 2, "prediction": 1}


@dataclass(frozen=True)
class Comparison:
    case: Case
    ours: Outcome
    violation: str
    peers: dict[str, Outcome]

    def time(self, peer: str, job: str) -> Time | None:
        time: Time | None = getattr(self.peers.get(peer), job, None)
        return time

    def scores(self) -> str:
        others = [(peer, each.score) for peer, each in self.peers.items() if each.score is not None]
        texts = [f"{TITLES[peer]} {score_text(self.case, score)}" for peer, score in others]
        return "; ".join([score_text(self.case, self.ours.score), *texts])


def compare(bench: Bench, case: Case, peers: Iterable[str]) -> Comparison:
    trained = bench.train(case)
    solved = case.at(best_point(trained.output)) if case.is_grid else case
    violation = bench.check(solved, trained.model)
    if case.has_model:
        predicted, score = bench.predict(case, trained.model)
        prediction = predicted.time if case.predicts else None
    else:
        prediction, score = None, read_score(trained.output)
    ours = Outcome(trained.time, trained.megabytes, prediction, score)
    outcomes = {peer: found for peer in peers if (found := outcome_of(bench, peer, case))}
    plain_labels = prediction and not case.is_regression and not case.prediction_flags
    if bench.checking and plain_labels and "libsvm" in outcomes:
        require_libsvm_labels(bench, case, trained.model)
    times = [("ours", ours), *outcomes.items()]
    figures = [f"{name} {each.training}, {each.prediction or '-'}" for name, each in times]
    print(case.name, *figures, sep=" | ", file=sys.stderr, flush=True)
    return Comparison(case, ours, violation, outcomes)


def megabytes(outcome: Outcome | None) -> str | None:
    return f"{outcome.megabytes:.0f}" if outcome and outcome.megabytes else None


def floor_times(results: list[tuple[Floor, Comparison]], job: str) -> None:
    columns = ["WideMargin", "Peer", "Over the peer", "Baseline", "Over the baseline", "Target"]
    quality = ["Test result", "Violation"] if job == "training" else []
    table(f"The floor: {job}, seconds", "Case", "Flags", *columns, *quality)
    for goal, result in results:
        if ours := getattr(result.ours, job):
            peer, old = result.time(goal.peer, job), result.time("baseline", job)
            targets = [
                f"{TITLES[rival]}: {at_least(speedup(ours, result.time(rival, job)), target)}"
                for rival, target in getattr(goal, job).items()
            ]
            named = f"{TITLES[goal.peer]} {peer}" if peer else None
            times = ours, named, speedup(ours, peer), old, speedup(ours, old)
            notes = [result.scores(), result.violation] if quality else []
            row(goal.case.name, f"`{goal.case.flags}`", *times, "; ".join(targets) or None, *notes)


def floor_memory(results: list[tuple[Floor, Comparison]]) -> None:
    table(
        "The floor: peak memory in training, MB", "Case", "WideMargin", "Peer", "Baseline", "Target"
    )
    for goal, result in results:
        peer, most = result.peers.get(goal.peer), goal.megabytes
        if goal.memory_factor and peer and peer.megabytes:
            most = goal.memory_factor * peer.megabytes
        target = verdict(f"{most:.0f}", (result.ours.megabytes or 0) <= most) if most else None
        named = f"{TITLES[goal.peer]} {megabytes(peer)}" if megabytes(peer) else None
        old = megabytes(result.peers.get("baseline"))
        row(goal.case.name, megabytes(result.ours), named, old, target)


def floor(bench: Bench) -> None:
    results = []
    for goal in cases.FLOOR:
        for case in chosen(bench, [goal.case]):
            with attempt(bench, case):
                results.append((goal, compare(bench, case, filter(None, (goal.peer, "baseline")))))
    floor_times(results, "training")
    floor_times(results, "prediction")
    floor_memory(results)


def sweep_times(results: list[Comparison], job: str) -> None:
    columns = ["WideMargin", *(TITLES[peer] for peer in RIVALS), "Over the fastest", "Target"]
    quality = ["MB", "Test result", "Violation"] if job == "training" else []
    title = f"The sweep: {job}, seconds, worst first"
    table(title, "Case", *columns, "Baseline", "Over the baseline", *quality)
    rows: list[tuple[Ratio, list[object]]] = []
    for result in results:
        if ours := getattr(result.ours, job):
            rivals, old = [result.time(peer, job) for peer in RIVALS], result.time("baseline", job)
            ratio = speedup(ours, fastest(*rivals))
            target = (
                "too short" if ours.seconds < SHORT_JOB else at_least(ratio, SWEEP_TARGETS[job])
            )
            notes = [megabytes(result.ours), result.scores(), result.violation] if quality else []
            cells = [
                result.case.name,
                ours,
                *rivals,
                ratio,
                target,
                old,
                speedup(ours, old),
                *notes,
            ]
            rows.append((ratio or speedup(ours, old) or Ratio(0), cells))
    for _, cells in sorted(rows, key=lambda entry: entry[0]):
        row(*cells)


def sweep(bench: Bench) -> None:
    results = []
    for case in chosen(bench, cases.SWEEP):
        with attempt(bench, case):
            results.append(compare(bench, case, (*RIVALS, "baseline")))
    for job in SWEEP_TARGETS:
        sweep_times(results, job)


def growth_text(before: float, after: float, most: float) -> str:
    return f"{before:.3g} to {after:.3g}: {verdict(f'{most:g}x', after <= most * before)}"


def tenfold(bench: Bench) -> None:
    columns = "Training, s", "Its memory, MB", "Prediction, s", "Its memory, MB"
    table("Growth at ten times the size, against what the job needs", "Case", *columns)
    for goal in cases.TENFOLD:
        for case in chosen(bench, [goal.large]):
            with attempt(bench, case):
                figures = []
                for size in goal.small, case:
                    ours = bench.train(size)
                    bench.check(size, ours.model)
                    used = bench.predict(size, ours.model)[0]
                    figures.append(
                        (ours.time.seconds, ours.megabytes, used.time.seconds, used.megabytes)
                    )
                bounds = (goal.time, goal.memory) * 2
                row(case.name, *map(growth_text, figures[0], figures[1], bounds))
