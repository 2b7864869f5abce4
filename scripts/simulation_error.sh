#!/bin/sh
# Runs one job on 1 and 2 ranks, in turn for real and in the simulator, and prints the medians.
#
# Usage: simulation_error.sh FOLDER REAL_BIN SIMULATED_BIN DATA [svm_train's options]
set -eu

folder=$1 real=$2 simulated=$3 data=$4
shift 4
rm -f "$folder"/real-*.json "$folder"/simulated-*.json
mkdir -p "$folder"

for repeat in $(seq "${REPEATS:-5}"); do
    for ranks in 1 2; do
        mpirun -np "$ranks" "$real/svm_train" -q --threads 1 \
            --timing "$folder/real-$ranks-$repeat.json" "$@" "$data" /dev/null </dev/null
        "$(dirname "$0")/simulate.sh" -np "$ranks" "$simulated/svm_train" -q --threads 1 \
            --timing "$folder/simulated-$ranks-$repeat.json" "$@" "$data" /dev/null </dev/null
    done
done

for kind in real simulated; do
    "$real/svm_report" --csv "$folder/$kind"-*.json
done | awk -F, '
    $1 == "series" { kind++; for (i = 1; i <= NF; i++) at[$i] = i; next }
    {
        seconds[kind, $at["ranks"]] = $at["seconds"]
        range[kind, $at["ranks"]] = sprintf("%.3f to %.3f", $at["min_seconds"], $at["max_seconds"])
    }
    END {
        for (n = 1; n <= 2; n++)
            printf "Ranks %d: real %.3f s (%s), simulated %.3f s (%s), difference %+.1f%%\n", n,
                seconds[1, n], range[1, n], seconds[2, n], range[2, n],
                100 * (seconds[2, n] / seconds[1, n] - 1)
        printf "Speed-up: real %.2f, simulated %.2f\n", seconds[1, 1] / seconds[1, 2],
            seconds[2, 1] / seconds[2, 2]
    }'
