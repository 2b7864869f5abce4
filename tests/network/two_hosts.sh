#!/bin/sh
# Trains across two hosts that talk over TCP, first on a free link and then on a slow one, and shows
# that the slow link appears as communication. The hosts are network namespaces that exist only
# for this run, joined to each other and to nothing else. Needs root and iproute2.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
bin=$(cd "${WIDEMARGIN_BIN:-$root/bin}" && pwd)
python=${PYTHON:-/usr/bin/python3}
bits_per_second=8000000
flags="-c 8 -g 0.03"

if [ "$(id -u)" != 0 ] || ! command -v ip >/dev/null || ! command -v tc >/dev/null; then
    echo "two_hosts.sh: making network namespaces needs root and iproute2" >&2
    exit 1
fi

work=$(mktemp -d)
export NAMESPACE="widemargin-$$" FIRST_ADDRESS=10.77.0.1 SECOND_ADDRESS=10.77.0.2
export DATA_FOLDER="$work/data"
made=
clean_up() {
    for namespace in $made; do
        ip netns delete "$namespace"
    done
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

for host in first second; do
    ip netns add "$NAMESPACE-$host"
    made="$made $NAMESPACE-$host"
    ip -n "$NAMESPACE-$host" link set lo up
done
ip -n "$NAMESPACE-first" link add wire type veth peer name wire netns "$NAMESPACE-second"
ip -n "$NAMESPACE-first" address add "$FIRST_ADDRESS/24" dev wire
ip -n "$NAMESPACE-second" address add "$SECOND_ADDRESS/24" dev wire
ip -n "$NAMESPACE-first" link set wire up
ip -n "$NAMESPACE-second" link set wire up

mkdir "$DATA_FOLDER"
head -n 3000 "$root/data/letter.train" >"$DATA_FOLDER/train"
"$here/enter.sh" "$SECOND_ADDRESS" "test ! -e $DATA_FOLDER/train"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_plm_rsh_agent="$here/enter.sh" OMPI_MCA_plm_rsh_no_tree_spawn=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_btl_tcp_if_include=wire OMPI_MCA_oob_tcp_if_include=wire

train() {
    printf '\n== The %s link\n' "$1"
    "$here/enter.sh" "$FIRST_ADDRESS" "mpirun --host $FIRST_ADDRESS,$SECOND_ADDRESS" \
        "--bind-to none $bin/svm_train --threads 1 $flags --timing $work/$1.json" \
        "$DATA_FOLDER/train $DATA_FOLDER/$1.model" </dev/null >"$work/log"
    sed -n '/^2 ranks/,$p' "$work/log"
}

sent_by_first() {
    ip netns exec "$NAMESPACE-first" cat /sys/class/net/wire/statistics/tx_bytes
}

train free
for host in first second; do
    tc -n "$NAMESPACE-$host" qdisc add dev wire root tbf rate "$bits_per_second" burst 3000 limit 10m
done
before=$(sent_by_first)
train slow
sent=$(($(sent_by_first) - before))

cmp "$DATA_FOLDER/free.model" "$DATA_FOLDER/slow.model"
# shellcheck disable=SC2086 # the flags are several words
"$python" "$root/tests/checker" "$DATA_FOLDER/train" "$DATA_FOLDER/slow.model" $flags >/dev/null
"$python" "$here/compare.py" "$work/free.json" "$work/slow.json" "$sent" "$bits_per_second"
