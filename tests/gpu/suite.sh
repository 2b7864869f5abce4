# shellcheck shell=bash
# The CUDA backend's checks, for a real card (card.t) and for the emulation (cram/cuda.t). Sourced
# after cram/setup.sh. Each is silent if all is well.
BUILD=${WIDEMARGIN_BUILD:-$ROOT/build}

# stage MODULE: lays the tools and the test programs out around a module, as make install would.
stage() {
    mkdir -p bin lib/widemargin
    cp "$WIDEMARGIN_BIN"/svm_{train,predict} "$BUILD"/tests/gpu/{compare,collectives,faults} bin
    ln -sf "$1" lib/widemargin/cuda.so
    PATH=$PWD/bin:$PATH
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    "$@" >output 2>&1 || { echo "failed: $*" && grep -v '^passed' output; }
}

# second_rank_has NAME=VALUE COMMAND...: runs it on two ranks, of which one has that variable.
second_rank_has() {
    # shellcheck disable=SC2016
    ranks 2 sh -c '[ "$OMPI_COMM_WORLD_RANK" = 0 ] || export "$0"; exec "$@"' "$@"
}

# certify RANKS FILE FLAGS...: the GPU's model is optimal, and predicts there as it does on the CPU.
certify() {
    local count=$1 file=$2 launcher=()
    shift 2
    [ "$count" -eq 1 ] || launcher=(ranks "$count")
    rm -f model
    "${launcher[@]}" svm_train -q --device cuda "$@" "$file" model &&
        check_model "$file" model "$@" &&
        "${launcher[@]}" svm_predict -q --device cuda "$file" model on_gpu &&
        svm_predict -q --device cpu "$file" model on_cpu &&
        same_numbers on_gpu on_cpu
}

same_numbers() {
    paste "$1" "$2" | awk 'NF != 2 || ($1 - $2)^2 > 1e-18 * (1 + $2^2) { print; exit 1 }
                           END { if (NR == 0) exit 1 }'
}

# wide_rows ROWS COLUMNS DENSITY: two classes that overlap.
wide_rows() {
    awk -v rows="$1" -v columns="$2" -v density="$3" 'BEGIN {
        srand(1)
        for (i = 0; i < rows; i++) {
            line = i % 2
            for (c = 1; c <= columns; c++)
                if (rand() < density)
                    line = line " " c ":" rand() + 0.2 * ((i + c) % 2)
            print line
        }
    }'
}

certify_on_one_rank() {
    wide_rows 120 300 1 >dense
    wide_rows 120 900 0.02 >sparse
    certify 1 "$DATA/ionosphere.train" -c 10 -g 0.2
    certify 1 "$DATA/ionosphere.train" -t 0 --rank 40
    certify 1 "$DATA/ionosphere.train" -s 3 -t 1 -r 1 --rank 32
    certify 1 "$DATA/glass.train" -s 4 -c 10 -g 0.5
    certify 1 "$DATA/vowel.train" -s 1 -n 0.2 -g 0.5
    certify 1 dense -g 0.02 -e 1e-9
    certify 1 sparse -s 2 --kernel laplacian -g 0.05
}

# After certify_on_one_rank, whose data it uses. Ranks share a GPU where there are too few.
certify_on_several_ranks() {
    certify 2 "$DATA/ionosphere.train" -c 10 -g 0.05 --rank 48
    certify 3 sparse -c 4 -g 0.1 --rank 16
    certify 3 "$DATA/vowel.train" -g 0.5
}
