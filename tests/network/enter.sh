#!/bin/sh
# Stands in for ssh: enter.sh ADDRESS COMMAND... runs a shell command on one of two_hosts.sh's
# hosts. Each has its own network and name, and only the first can see the data folder.
set -eu

case $1 in
"$FIRST_ADDRESS") host=first hide=true ;;
"$SECOND_ADDRESS") host=second hide="mount -t tmpfs none \"\$DATA_FOLDER\"" ;;
*)
    echo "enter.sh: '$1' is not one of the test's hosts" >&2
    exit 1
    ;;
esac
shift
exec ip netns exec "$NAMESPACE-$host" unshare --uts --mount sh -ec "hostname $host; $hide; $*"
