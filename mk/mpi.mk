# The tests of launching and of the collectives, under the MPIs and the launcher that make check
# does not use. Each MPI has a build of its own.

MPI_TESTS := tests/cram/launch.t tests/cram/commbench.t $(addprefix tests/unit/test_mpi_,collectives.c exchange.c thread_level.c)
MICROMAMBA ?= micromamba
OPENMPI5 ?= $(abspath $(BUILD))/openmpi5/prefix

# The recipe that tests FOLDER's build, for a wrapper, a launcher and some tests. The tests find that
# launcher on their PATH as mpirun.
define check_other_mpi
@mkdir -p $(1)/path
@printf '#!/bin/sh\nexec %s "$$@"\n' '$(3)' >$(1)/path/mpirun && chmod +x $(1)/path/mpirun
+@PATH="$(abspath $(1))/path:$$PATH" $(MAKE) --silent $(ALL_CORES) \
    MPICC=$(2) BUILD=$(1) BIN=$(1)/bin TESTS='$(4)' JOBS=1 check
endef

.PHONY: test-mpich test-openmpi5 test-slurm test-network

test-mpich:
	@command -v mpicc.mpich >/dev/null || scripts/need.sh mpich
	$(call check_other_mpi,$(BUILD)/mpich,mpicc.mpich,mpiexec.mpich,$(MPI_TESTS) tests/network/hydra.t)

# With --oversubscribe, Open MPI 5 binds no rank, so the tests of binding go without.
test-openmpi5: export PLAIN_MPIRUN = $(OPENMPI5)/bin/mpirun
test-openmpi5: $(OPENMPI5)/bin/mpicc
	$(call check_other_mpi,$(BUILD)/openmpi5,$<,$(PLAIN_MPIRUN) --oversubscribe,\
	    $(MPI_TESTS) tests/cram/open_mpi.t)

$(OPENMPI5)/bin/mpicc:
	$(MICROMAMBA) create --quiet --yes --prefix $(OPENMPI5) --channel conda-forge 'openmpi=5'

test-slurm: tools
	@command -v slurmctld >/dev/null || scripts/need.sh slurm
	@tests/network/slurm.sh env $(RUN_TESTS) tests/network/slurm.t

test-network: tools
	@WIDEMARGIN_BIN=$(BIN) tests/network/two_hosts.sh
