# shellcheck shell=bash
# Comparisons with LIBSVM's own tools, for the formulation tests. Each is silent if all is well.

# gram TRAIN ROWS: the rows of the second file for a precomputed kernel, (1 + x.z / 8)^2.
gram() {
    "$PYTHON" - "$@" <<'END'
import sys
from svmutil import svm_read_problem
(_, train), (labels, rows) = map(svm_read_problem, sys.argv[1:])
for serial, (label, x) in enumerate(zip(labels, rows), 1):
    dots = (sum(value * z.get(index, 0) for index, value in x.items()) for z in train)
    print(label, f"0:{serial}", *(f"{k}:{(1 + dot / 8) ** 2}" for k, dot in enumerate(dots, 1)))
END
}

# optimal SET FLAGS...: trains 1.model and 3.model, on that many ranks, and checks them in float64.
optimal() {
    local set=$1
    shift
    svm_train -e 1e-6 "$@" "$set.train" 1.model >1.log &&
        check_model "$set.train" 1.model -e 1e-6 "$@" &&
        ranks 3 svm_train -e 1e-6 "$@" "$set.train" 3.model >3.log &&
        check_model "$set.train" 3.model -e 1e-6 "$@"
}

objective_in() {
    awk -F '[ ,]+' '/^obj =/ { sum += $3 } END { printf "%.10g", sum }' "$1"
}

# like_libsvm SET FLAGS...: both models are optimal, with LIBSVM's objective and predictions.
like_libsvm() {
    local set=$1 count
    optimal "$@" || return
    shift
    svm-train -e 1e-8 "$@" "$set.train" libsvm.model >libsvm.log
    svm-predict -q "$set.test" libsvm.model libsvm.out
    for count in 1 3; do
        awk -v ours="$(objective_in $count.log)" -v theirs="$(objective_in libsvm.log)" \
            'BEGIN { if ((ours / theirs - 1) ^ 2 > 1e-8) print "objective", ours, "not", theirs }'
        diff <(grep '^label' $count.model) <(grep '^label' libsvm.model)
        svm-predict -q "$set.test" $count.model $count.out
        paste $count.out libsvm.out | awk '($1 - $2) ^ 2 > 1e-6 { print "row", NR, $1, "not", $2 }'
    done
}

log_loss() {
    svm-predict -q -b 1 "$1.test" "$2" probabilities
    awk 'NR == FNR { label[NR] = $1 + 0; next }
         FNR == 1 { for (k = 2; k <= NF; k++) column[$k] = k; next }
         { loss -= log($column[label[FNR - 1]]) }
         END { print loss / (FNR - 1) }' "$1.test" probabilities
}

# calibrated SET FLAGS...: on 1 and 3 ranks, the test log-loss is at most 3% over LIBSVM's.
calibrated() {
    local set=$1 count
    shift
    svm-train -q -b 1 "$@" "$set.train" libsvm.model
    for count in 1 3; do
        ranks $count svm_train -q -b 1 "$@" "$set.train" model
        awk -v ours="$(log_loss "$set" model)" -v theirs="$(log_loss "$set" libsvm.model)" \
            'BEGIN { if (!(ours <= 1.03 * theirs)) print "log-loss", ours, "against", theirs }'
    done
}
