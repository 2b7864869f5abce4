# Scaling studies, real and simulated, of the job that SCALING_DATA and SCALING_FLAGS choose.
# docs/scaling.md lists the other settings.

SCALING_DATA ?= data/letter.train
SCALING_FLAGS ?= $(if $(filter file,$(origin SCALING_DATA)),-c 32 -g 0.05)
SCALING_FOLDER ?= $(BUILD)/$@

SIMULATED := $(BUILD)/simgrid
AS_ROOT_TOO := OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

.PHONY: scaling simulate simulation-error simulated-tools

scaling: tools
	@$(AS_ROOT_TOO) WIDEMARGIN_BIN=$(BIN) \
	    scripts/scaling.sh '$(SCALING_FOLDER)' '$(SCALING_DATA)' $(SCALING_FLAGS)

simulated-tools:
	@command -v smpicc >/dev/null || scripts/need.sh simulate
	@$(MAKE) --silent $(ALL_CORES) MPICC=smpicc BUILD=$(SIMULATED) BIN=$(SIMULATED)/bin tools

# Without -m, every simulated rank would take this machine's whole memory for its own host's.
simulate: RANKS ?= 1 2 4 8 16 32 64
simulate: REPEATS ?= 1
simulate: STUDIES ?= strong
simulate: $(BIN)/svm_report simulated-tools
	@RANKS='$(RANKS)' REPEATS='$(REPEATS)' STUDIES='$(STUDIES)' THREADS=1 MPIRUN=scripts/simulate.sh \
	    WIDEMARGIN_BIN=$(SIMULATED)/bin SVM_REPORT=$(BIN)/svm_report \
	    scripts/scaling.sh '$(SCALING_FOLDER)' '$(SCALING_DATA)' -m 2000 $(SCALING_FLAGS)

simulation-error: tools simulated-tools
	@$(AS_ROOT_TOO) scripts/simulation_error.sh '$(SCALING_FOLDER)' $(BIN) $(SIMULATED)/bin \
	    '$(SCALING_DATA)' -m 2000 $(SCALING_FLAGS)
