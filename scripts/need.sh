#!/bin/sh
# Usage: need.sh GROUP...
# Installs the missing packages of those groups on Debian or Ubuntu, and lists them elsewhere.
set -eu

packages_of() {
    case $1 in
    build) echo gcc libc6-dev make pkg-config libopenmpi-dev openmpi-bin libopenblas-openmp-dev \
        libjansson-dev libcsv-dev libutf8proc-dev ;;
    test) echo python3 python3-cram python3-numpy python3-scipy python3-libsvm libsvm-tools \
        bzip2 xz-utils zstd g++ locales strace libopenblas0-pthread libopenblas0-serial python3-dev \
        python3-venv ;;
    lint) echo clang-22 clang-format-22 clang-tidy-22 shellcheck mandoc python3-dev python3-venv ;;
    bench) echo python3-numpy python3-scipy python3-dev python3-venv libsvm-tools liblinear-tools ;;
    fuzz) echo clang-22 libclang-rt-22-dev ;;
    simulate) echo libsimgrid-dev ;;
    mpich) echo mpich libmpich-dev ;;
    slurm) echo slurmctld slurmd slurm-client iproute2 ;;
    wheel) echo python3-dev python3-venv git ;;
    deb) echo dpkg-dev git ;;
    *) echo "need.sh: no group is named $1" >&2 && exit 1 ;;
    esac
}

is_installed() {
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

wanted=$(for group; do packages_of "$group"; done | tr '\n' ' ')
if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "Nothing is installed on this system. It needs what Debian calls: $wanted" >&2
    exit 0
fi

set --
for package in $wanted; do
    is_installed "$package" || set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
echo "Installing with ${as_root:+sudo }apt-get: $*"
if [ -n "$as_root" ] && ! { command -v sudo >/dev/null && sudo true; }; then
    echo "That takes root. Have an administrator run: apt-get install $*" >&2
    exit 1
fi
$as_root apt-get update -qq || echo "Going on with the package lists at hand." >&2
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
