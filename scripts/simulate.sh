#!/bin/sh
# A launcher like mpirun, for tools built with MPICC=smpicc. Each rank gets a simulated host with one
# core as fast as this machine's, and all hosts hang from one switch.
#
# Usage: simulate.sh -np RANKS TOOL [arguments]
#
# LINK_BANDWIDTH (100Gbps) and LINK_LATENCY (1us) describe the link from a host to the switch.
set -eu

if [ $# -lt 3 ] || [ "$1" != -np ]; then
    echo "usage: $0 -np RANKS TOOL [arguments]" >&2
    exit 1
fi
ranks=$2
shift 2

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT TERM

# SimGrid scales each stretch of computation, timed here, by this machine's speed over the host's.
# Only that the two are equal matters.
speed=1Gf
cat >"$folder/cluster.xml" <<XML
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <prop id="smpi/host-speed" value="$speed"/>
    <!-- Counts even the shortest computation. -->
    <prop id="smpi/cpu-threshold" value="0"/>
    <!-- Latency plus size over bandwidth, without the default's corrections for TCP on Ethernet. -->
    <prop id="network/model" value="CM02"/>
    <!-- The default's collectives are linear in the ranks, as no real MPI's are. -->
    <prop id="smpi/coll-selector" value="mpich"/>
  </config>
  <cluster id="simulated" prefix="simulated-" suffix="" radical="1-$ranks" speed="$speed"
           bw="${LINK_BANDWIDTH:-100Gbps}" lat="${LINK_LATENCY:-1us}"/>
</platform>
XML

# The ranks take turns on one real thread, and the simulator cannot time any other.
TMPDIR=$folder WIDEMARGIN_MPI=1 OMP_NUM_THREADS=1 \
    smpirun -np "$ranks" -platform "$folder/cluster.xml" --cfg=smpi/tmpdir:"$folder" \
    --log=root.threshold:error "$@"
