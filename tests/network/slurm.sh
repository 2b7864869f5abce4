#!/bin/sh
# Usage: slurm.sh COMMAND [arguments]
# Runs the command beside a Slurm of one node, which exists only for this run, in network and process
# namespaces of its own. Needs root, slurmctld, slurmd, slurm-client and iproute2.
set -eu

if [ $$ != 1 ]; then
    exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" "$@"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ip link set lo up
# Slurm resolves no name, not even localhost, until some address other than the usual one is set.
ip address add 127.0.0.2/8 dev lo
hostname localhost

export SLURM_CONF="$work/slurm.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
StateSaveLocation=$work
SlurmdSpoolDir=$work
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
$(slurmd -C | head -n 1)
PartitionName=all Nodes=ALL Default=YES
CONF
slurmctld -D >"$work/log" 2>&1 &
slurmd -D >>"$work/log" 2>&1 &

tries=0
until [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; do
    if [ $((tries += 1)) -gt 30 ]; then
        cat "$work/log" >&2
        exit 1
    fi
    sleep 0.5
done
"$@"
