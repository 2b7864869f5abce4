#!/bin/sh
# A scaling study of one training job, from the runs to the page.
#
# Usage: scaling.sh FOLDER DATA [svm_train's options]
#
# docs/scaling.md describes the settings: RANKS, THREADS, REPEATS, STUDIES and MPIRUN.
set -eu

if [ $# -lt 2 ]; then
    echo "usage: $0 FOLDER DATA [svm_train's options]" >&2
    exit 1
fi
folder=$1 data=$2
shift 2
bin=${WIDEMARGIN_BIN:-$(dirname "$0")/../bin}
report=${SVM_REPORT:-$bin/svm_report}

if [ -z "${RANKS:-}" ]; then
    RANKS="1 2"
    count=4
    while [ "$count" -le "$(nproc)" ]; do
        RANKS="$RANKS $count"
        count=$((count * 2))
    done
fi
most=$(echo "$RANKS" | tr ' ' '\n' | sort -n | tail -n 1)

wants() {
    case " ${STUDIES:-strong weak} " in *" $1 "*) ;; *) return 1 ;; esac
}

# launch RANKS TOOL [arguments]
launch() {
    ranks=$1 tool=$2
    shift 2
    # shellcheck disable=SC2086 # the launcher is several words
    ${MPIRUN:-mpirun --oversubscribe} -np "$ranks" "$bin/$tool" "$@" </dev/null
}

# train SERIES COUNT [options]: on so many ranks or, in the series of threads, so many threads.
train() {
    echo "Running the $1 series: count $2, repeat $repeat" >&2
    timing=$folder/$1-$2-$repeat.json ranks=$2 threads=${THREADS:-1}
    [ "$1" != threads ] || ranks=1 threads=$2
    shift 2
    launch "$ranks" svm_train -q --threads "$threads" --timing "$timing" "$@" "$data" /dev/null
}

mkdir -p "$folder"
rm -f "$folder"/strong-*.json "$folder"/weak-*.json "$folder"/threads-*.json "$folder"/network-*.json

# The repeats are the outer loop, so that a busy spell does not fall on one rank count alone.
for repeat in $(seq "${REPEATS:-3}"); do
    for count in $RANKS; do
        train strong "$count" "$@"
        if wants threads; then
            train threads "$count" "$@"
        fi
    done
done

# The weak series ends with all the rows on the most ranks, which the strong one has measured.
if wants weak; then
    rows=$("$report" --csv "$folder/strong-$most-1.json" 2>/dev/null |
        awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } NR == 2 { print $at["rows"] }')
    for repeat in $(seq "${REPEATS:-3}"); do
        for count in $RANKS; do
            [ "$count" -eq "$most" ] || train weak "$count" "$@" --rows $((rows * count / most))
        done
    done
fi

if wants network; then
    for count in $RANKS; do
        [ "$count" -eq 1 ] || launch "$count" svm_commbench --json --collective allreduce \
            --type float64 --operation sum >"$folder/network-$count.json"
    done
fi

find "$folder" -maxdepth 1 \( -name 'strong-*.json' -o -name 'weak-*.json' -o -name 'threads-*.json' \
    -o -name 'network-*.json' \) -exec "$report" --html "$folder/scaling.html" {} +
printf '\nThe plots are in %s\n' "$folder/scaling.html"
