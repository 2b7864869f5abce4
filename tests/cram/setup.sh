# shellcheck shell=sh
# Sourced first by every Cram test. See tests/README.md.
ROOT=$(cd "$TESTDIR/../.." && pwd)
export ROOT DATA="$ROOT/data"
export WIDEMARGIN_BIN="${WIDEMARGIN_BIN:-$ROOT/bin}"
export PATH="$WIDEMARGIN_BIN:$PATH"
export PYTHON="${PYTHON:-/usr/bin/python3}" PYTHONDONTWRITEBYTECODE=1

# shellcheck source=tests/mpi.sh
. "$ROOT/tests/mpi.sh"

# check_model DATA MODEL FLAGS...: silent if the model solves the problem that svm_train's flags
# pose, by a float64 check that shares no code with the solver. Otherwise says why, and fails.
check_model() {
    "$PYTHON" "$ROOT/tests/checker" "$@" >/dev/null
}

# model_objective DATA MODEL FLAGS...: prints the dual objective, summed over the class pairs.
model_objective() {
    "$PYTHON" "$ROOT/tests/checker" "$@" --max-violation inf | sed -n 's/^objective //p'
}
