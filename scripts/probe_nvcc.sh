#!/bin/sh
# Usage: probe_nvcc.sh NVCC CUDA_HOME INCLUDE_DIRECTORY LIBRARY_DIRECTORY HOST_COMPILER
# Checks that a CUDA toolkit can build the module, and prints the flags that select a host compiler
# that nvcc accepts: none if its default works. An empty directory is one that was not found, and an
# empty HOST_COMPILER means any. On failure, the cause is on standard error.
set -eu
nvcc=$1 cuda_home=$2 include_directory=$3 library_directory=$4 host_compiler=$5
min_release=11.7 # the first with __grid_constant__

fail() {
    echo "$1" >&2
    exit 1
}

release=$($nvcc --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
[ -n "$release" ] || fail "$nvcc does not run as nvcc"
printf '%s\n' $min_release "$release" | sort -CV ||
    fail "$nvcc is from CUDA $release; the minimum is $min_release"
[ -n "$include_directory" ] || fail "$cuda_home has no cublas_v2.h (conda: libcublas-dev)"
[ -n "$library_directory" ] ||
    fail "$cuda_home has no libcudart_static.a (conda: cuda-cudart-static)"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
printf '#include <math.h>\n__global__ void probe(float *x) { *x = expf(*x); }\n' >"$scratch/probe.cu"

compile_probe() {
    $nvcc "$@" -c -o "$scratch/probe.o" "$scratch/probe.cu" >>"$scratch/log" 2>&1
}

# Prints the C++ compilers on PATH: those with a version suffix, newest first, and then the others.
list_host_compilers() (
    IFS=:
    for pattern in 'g++-[0-9]*' g++ 'clang++-[0-9]*' clang++; do
        for directory in $PATH; do
            find -L "$directory" -maxdepth 1 -name "$pattern" -type f -executable 2>/dev/null |
                sort -rV
        done
    done
)

if [ -n "$host_compiler" ]; then
    printf '%s\n' "$host_compiler" >"$scratch/candidates"
    rejected="rejects the host compiler $host_compiler"
else
    compile_probe && exit 0
    list_host_compilers >"$scratch/candidates"
    rejected="accepts none of the host compilers on PATH"
fi
while read -r candidate; do
    if compile_probe -ccbin "$candidate" </dev/null; then
        echo "-ccbin '$candidate'"
        exit 0
    fi
done <"$scratch/candidates"
first_error=$(grep -i -m 1 'error\|fatal' "$scratch/log" | sed 's/.*#error *\(-- \)*//; s/!.*//')
fail "$nvcc (CUDA $release) $rejected ($first_error); install one that it supports, or name one in \
CUDA_HOST_COMPILER"
