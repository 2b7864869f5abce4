"""One function for each table."""

import math
import sys
from dataclasses import replace

import cases
from cases import Case
from comparisons import floor, sweep, tenfold
from contestants import Bench, Trained, best_point
from data_sets import HERE, count_lines
from peers import fastest, prediction_time, training_time
from processes import PATIENCE, OutOfTimeError, Time, run
from report import (
    Ratio,
    at_least,
    attempt,
    chosen,
    geometric_mean,
    row,
    score_text,
    speedup,
    table,
    verdict,
)

SMALL_JOB_REPEATS = 21
COMPARED = "baseline", "libsvm", "onedal"


def kernel_figures(bench: Bench, case: Case, ours: Trained) -> list[str | None]:
    """Passes, billions of entries a second, and the share of the sgemm peak."""
    timing = ours.timing
    if not timing.kernel_entries:
        return [None] * 3
    with ours.model.open() as file:
        vectors = next(int(line.split()[1]) for line in file if line.startswith("total_sv"))
    return [
        f"{timing.kernel_entries / (count_lines(bench.data.file(case)) * vectors):.2f}",
        f"{timing.kernel_entries / timing.kernel_seconds / 1e9:.3g}",
        f"{timing.kernel_flops / timing.kernel_seconds / 1e9 / bench.peak:.0%}",
    ]


def summarise(peer: str, ratios: list[Ratio | None], target: float) -> None:
    if known := [ratio for ratio in ratios if ratio]:
        mean = geometric_mean(known)
        print(f"\nGeometric mean over {peer}, {len(known)} cases: {mean}", end=" ")
        print(f"(target {at_least(mean, target)}). Least: {min(known)}.")


def training(bench: Bench) -> None:
    columns = "WideMargin", "LIBSVM", "oneDAL", "Over LIBSVM", "Over oneDAL", "Target"
    quality = "Test result", "Violation", "Passes", "G entries/s", "Of peak"
    table("Training, seconds", "Case", *columns, "Baseline", "Over the baseline", *quality)
    over_onedal, over_baseline = [], []
    for case in chosen(bench, list(cases.TRAINING.values())):
        with attempt(bench, case):
            ours = bench.train(case)
            violation = bench.check(case, ours.model)
            result = score_text(case, bench.predict(case, ours.model)[1])
            old, libsvm, onedal = (training_time(bench, peer, case) for peer in COMPARED)
            over_onedal.append(ratio := speedup(ours.time, onedal))
            over_baseline.append(gain := speedup(ours.time, old))
            times = ours.time, libsvm, onedal, speedup(ours.time, libsvm), ratio
            figures = result, violation, *kernel_figures(bench, case, ours)
            row(case.name, *times, at_least(ratio, case.target), old, gain, *figures)
    summarise("oneDAL", over_onedal, cases.MEAN_OVER_ONEDAL)
    summarise("the baseline", over_baseline, cases.MEAN_OVER_BASELINE)


def prediction(bench: Bench) -> None:
    columns = "WideMargin", "LIBSVM", "oneDAL", "Over oneDAL", "Baseline", "Over the baseline"
    table("Prediction, seconds", "Case", *columns)
    ratios = []
    for case in chosen(bench, cases.PREDICTION):
        with attempt(bench, case):
            model = bench.train(case).model
            bench.check(case, model)
            ours = bench.predict(case, model)[0].time
            old, libsvm, onedal = (prediction_time(bench, peer, case) for peer in COMPARED)
            ratios.append(speedup(ours, onedal))
            row(case.name, ours, libsvm, onedal, ratios[-1], old, speedup(ours, old))
    summarise("oneDAL", ratios, 2)


def small(bench: Bench) -> None:
    table("A small job, seconds", "Case", "WideMargin", "LIBSVM", "Ratio", "Target", "Violation")
    often = replace(bench, repeats=SMALL_JOB_REPEATS, peer_repeats=SMALL_JOB_REPEATS)
    for case in chosen(bench, [cases.SMALL_JOB]):
        with attempt(bench, case):
            data, model = bench.data.file(case), bench.scratch / "ours.model"
            command = [bench.tools / "svm_train", "-q", *case.flags.split(), data, model]
            ours, libsvm = often.measure(command).time, training_time(often, "libsvm", case)
            ratio = speedup(ours, libsvm)
            row(case.name, ours, libsvm, ratio, at_least(ratio, 1), bench.check(case, model))


def grid(bench: Bench) -> None:
    columns = "WideMargin", "svm-grid", "Ratio", "Target", "Best point", "Violation"
    table("Grid search, 5 folds, seconds", "Case", *columns)
    for case in chosen(bench, [cases.GRID_SEARCH]):
        with attempt(bench, case):
            data, model = bench.scratch / "scaled.train", bench.scratch / "ours.model"
            data.write_text(run([bench.tools / "svm_scale", bench.data.file(case)])[1])
            options = "--threads", bench.threads, "--device", "cpu", *case.flags.split()
            command = [bench.tools / "svm_train", *options, data, model]
            search = bench.measure(command)
            ours, best = search.time, best_point(search.output)
            violation = bench.check(replace(case, flags=best), model, data)
            peer = None
            if "libsvm" in bench.peers:
                command = [sys.executable, HERE / "libsvm_grid.py", bench.threads, data]
                peer = bench.measure_peer(command, PATIENCE).time
            ratio = speedup(ours, peer)
            row(case.name, ours, peer, ratio, at_least(ratio, case.target), f"`{best}`", violation)


def ranks(bench: Bench) -> None:
    columns = "One rank", "Two ranks", "Ratio", "Target", "Repeated work", "Target", "Violation"
    table("Two ranks against one, a thread each, seconds of wall time", "Case", *columns)
    for case in chosen(bench, cases.TWO_RANKS):
        with attempt(bench, case):
            walls, violations = [], []
            for count in 1, 2:
                ours = bench.train(case, ranks=count)
                walls.append(Time(ours.timing.wall_seconds))
                violations.append(bench.check(case, ours.model))
            ratio = speedup(walls[1], walls[0])
            share = ours.timing.repeated_seconds / walls[0].seconds
            repeated = f"{share:.1%}", verdict("3%", share <= 0.03)
            row(case.name, *walls, ratio, at_least(ratio, 1.8), *repeated, ", ".join(violations))


def growth(bench: Bench) -> None:
    table("Memory and growth on all of covtype", "Measure", "Result", "Target")
    for case in chosen(bench, [cases.FULL_COVTYPE]):
        with attempt(bench, case):
            part = bench.train(cases.TRAINING["covtype"])
            bench.check(cases.TRAINING["covtype"], part.model)
            whole = bench.train(case)
            factor, memory = whole.time.seconds / part.time.seconds, whole.timing.peak_megabytes
            accuracy = bench.predict(case, whole.model, cases.ACCURACY_ROWS)[1]
            times = f"{whole.time} s against {part.time} s: {factor:.3g}x"
            row("Time against 100,000 rows", times, verdict("15x", factor <= 15))
            row("Accuracy", f"{accuracy:.2f}%", verdict("96.0%", round(accuracy, 1) >= 96))
            row("Peak memory", f"{memory:.0f} MB", verdict("600 MB", memory <= 600))
            row("Violation", bench.check(case, whole.model), "0.002")
            split = bench.train(case, ranks=2)
            each = split.timing.peak_megabytes
            row(
                "Peak memory on each of two ranks", f"{each:.0f} MB", verdict("less", each < memory)
            )
            row("Violation on two ranks", bench.check(case, split.model), "0.002")


def approximate(bench: Bench) -> None:
    columns = "Rank", "Accuracy", "Target", "Seconds", "PSVM, recorded", "Ratio", "Target"
    table("--approximate on two ranks", "Case", *columns)
    for goal in cases.APPROXIMATIONS:
        for case in chosen(bench, [goal.case]):
            with attempt(bench, case):
                rank = goal.rank or math.isqrt(count_lines(bench.data.file(case)))
                ours = bench.train(case, "--approximate", "--rank", rank, ranks=2)
                accuracy = bench.predict(case, ours.model, cases.ACCURACY_ROWS)[1]
                enough = verdict(f"{goal.least_accuracy}%", accuracy >= goal.least_accuracy)
                psvm = Time(goal.psvm_seconds) if goal.psvm_seconds else None
                ratio = speedup(ours.time, psvm)
                speed = ours.time, psvm, ratio, at_least(ratio, 10) if psvm else None
                row(case.name, rank, f"{accuracy:.2f}%", enough, *speed)


def print_worst_first(
    title: str, columns: list[str], rows: list[tuple[float, list[object]]]
) -> None:
    table(title, *columns)
    for _, cells in sorted(rows, key=lambda entry: entry[0]):
        row(*cells)


def parameters(bench: Bench) -> None:
    rows: list[tuple[float, list[object]]] = []
    for case in chosen(bench, cases.parameter_cases()):
        with attempt(bench, case):
            ours = bench.train(case, limit=bench.limit)
            violation = bench.check(case, ours.model)
            libsvm, fit = (training_time(bench, peer, case) for peer in ("libsvm", "onedal"))
            ratio = speedup(ours.time, fastest(libsvm, fit))
            cells = [case.name, ours.time, libsvm, fit, ratio, at_least(ratio, 1), violation]
            rows.append((ratio.value if ratio else -ours.time.seconds, cells))
            print(*cells, sep=" | ", file=sys.stderr, flush=True)
    columns = ["Case", "WideMargin", "LIBSVM", "oneDAL", "Over the faster", "Target", "Violation"]
    print_worst_first("Parameters, seconds, worst first", columns, rows)


def fixed_rank_time(bench: Bench, case: Case, rank: int, limit: float) -> Time:
    try:
        ours = bench.train(case, "--rank", rank, limit=limit)
    except OutOfTimeError:
        return Time(limit, finished=False)
    bench.check(case, ours.model)
    return ours.time


def stages(bench: Bench) -> None:
    rows: list[tuple[float, list[object]]] = []
    for case in chosen(bench, [*cases.TRAINING.values(), *cases.parameter_cases()]):
        if case.values.get("-t") == "3":  # the sigmoid kernel has no factor
            continue
        with attempt(bench, case):
            ours = bench.train(case, limit=bench.limit)
            bench.check(case, ours.model)
            limit = 2 * ours.time.seconds  # a slower choice is of no interest
            fixed = [fixed_rank_time(bench, case, rank, limit) for rank in cases.FIXED_RANKS]
            loss = ours.time.seconds / min(time.seconds for time in fixed)
            cells = [case.name, ours.time, *fixed, Ratio(loss), verdict("1.3x", loss <= 1.3)]
            rows.append((-loss, cells))
            print(*cells, sep=" | ", file=sys.stderr, flush=True)
    ranks_tried = [f"Rank {rank}" for rank in cases.FIXED_RANKS]
    columns = ["Case", "Automatic", *ranks_tried, "Against the best", "Target"]
    print_worst_first("The automatic choice of stages, seconds, worst first", columns, rows)


SUITES = [training, prediction, floor, small, grid, ranks, growth, approximate, parameters, stages]
GENERATED_SUITES = [sweep, tenfold]  # these need no folder of data sets
