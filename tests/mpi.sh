# shellcheck shell=sh
# Open MPI 4 or 5 for tests on one machine: quick to start and to fail, quiet, and content with any
# number of ranks and with root. Binding to cores and waiting are left as users find them.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader # on a cluster, this would rule out the network
export OMPI_MCA_btl_vader_single_copy_mechanism=none # containers often forbid the others
export OMPI_MCA_orte_execute_quiet=1 OMPI_MCA_odls_base_sigkill_timeout=0

# With epoll, Open MPI 4's mpirun sometimes prints a warning as a job fails. 5 cannot do without it.
case $(mpirun --version 2>/dev/null </dev/null) in
*') 4.'*) export EVENT_NOEPOLL=1 ;;
esac

# ranks N COMMAND...: runs the command on N ranks. mpirun drains its standard input, which in a
# Cram test is the rest of the test, so it gets none.
ranks() {
    mpirun -np "$@" </dev/null
}

# own_errors COMMAND...: runs the command, and shows of its standard error only the tools' messages.
# Not every mpirun can be told to add none of its own.
own_errors() {
    "$@" 2>errors && status=0 || status=$?
    grep '^svm_' errors >&2
    return "$status"
}
