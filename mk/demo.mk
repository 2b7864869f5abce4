# make demo, and what it shares with the other targets that set a machine up.

# The system's Python, which sees the system's packages.
PYTHON ?= /usr/bin/python3
export PYTHON

ALL_CORES = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# The recipe for FOLDER/installed: makes FOLDER a virtual environment with these packages.
define install_python_packages
@echo "Installing $(1) in $(@D)"
@$(PYTHON) -m venv $(@D)
@$(@D)/bin/pip install --quiet --disable-pip-version-check $(1)
@touch $@
endef

DEMO_FLAGS := -c 100 -g 0.0005
DEMO_MPIRUN = mpirun $(if $(filter 0,$(shell id -u)),--allow-run-as-root )--oversubscribe -np 2

.PHONY: demo

# A second make, so that pkg-config is asked after the packages have come.
demo:
	@scripts/need.sh build
	@echo "Building into $(BIN)/"
	@$(MAKE) --silent $(ALL_CORES) all
	$(DEMO_MPIRUN) $(BIN)/svm_train $(DEMO_FLAGS) data/letter.train $(BUILD)/letter.model
	$(BIN)/svm_predict data/letter.test $(BUILD)/letter.model $(BUILD)/letter.predictions
