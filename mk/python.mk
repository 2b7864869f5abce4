# The Python package: its extension modules, which setup.py builds through python-extensions; its
# tests; and make wheel. See docs/python.md.

PYTHON_PACKAGE ?= $(BUILD)/python/widemargin
PYTHON_TOOLS ?= build/python-tools
WHEEL_TOOLS ?= build/wheel-tools
WHEEL_FOLDER ?= dist

PYTHON_INCLUDE = $(shell '$(PYTHON)' -c 'import sysconfig; print(sysconfig.get_path("include"))')

# ---- The extension modules, with the libraries in lib/ beside them ----

# For the wheel, a folder of scipy-openblas32, which goes into lib/ too. A wheel cannot know the
# MPI or the CUDA of the machine that installs it.
ifneq ($(BUNDLED_BLAS),)
ALL_CPPFLAGS += -DBLAS_LIBRARY='"$$ORIGIN/libscipy_openblas.so"' -DBLAS_PREFIX='"scipy_"'
LIBRARIES = -lutf8proc -lm -ldl
PYTHON_OPTIONS := $(PYTHON_PACKAGE)/lib/OpenBLAS-LICENSE.txt
else
PYTHON_OPTIONS := $(if $(MPI_FLAGS),$(PYTHON_PACKAGE)/_mpi.abi3.so) $(if $(NVCC),python-cuda-module)
endif

EXTENSION_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard python/extension/*.c))
COMMUNICATOR := $(BUILD)/python/extension/communicator.o
# Unlike DT_RUNPATH, the older DT_RPATH is searched before any other copy on LD_LIBRARY_PATH.
LINK_EXTENSION = $(CFLAGS) $(ALL_LDFLAGS) -shared -o $@ $^ \
                 -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/lib'

.PHONY: python-extensions python-cuda-module python-package have-python-headers

python-extensions: $(PYTHON_PACKAGE)/_core.abi3.so $(PYTHON_OPTIONS)

# With the stable ABI, one build serves Python 3.11 and every later one.
$(EXTENSION_OBJECTS): LIBRARY_CPPFLAGS = -isystem '$(PYTHON_INCLUDE)' -DPy_LIMITED_API=0x030b0000
$(EXTENSION_OBJECTS): | have-python-headers
$(COMMUNICATOR): COMPILER = $(MPI_CC)
$(COMMUNICATOR): $(BUILD)/MPI_FLAGS.value
-include $(EXTENSION_OBJECTS:.o=.d)

have-python-headers:
	@test -e '$(PYTHON_INCLUDE)/Python.h' || { echo "$(PYTHON) has no Python.h: install its \
	headers (python3-dev)" >&2; exit 1; }

$(PYTHON_PACKAGE)/_core.abi3.so: $(filter-out $(COMMUNICATOR),$(EXTENSION_OBJECTS)) \
        $(PYTHON_PACKAGE)/lib/libwidemargin.so.$(SONAME_VERSION)
	$(CC) $(LINK_EXTENSION)

$(PYTHON_PACKAGE)/_mpi.abi3.so: $(COMMUNICATOR) \
        $(LIBRARY_NAMES:%=$(PYTHON_PACKAGE)/lib/lib%.so.$(SONAME_VERSION))
	$(MPI_CC) $(LINK_EXTENSION)

$(PYTHON_PACKAGE)/lib/%: $(LIB)/%
	install -D -m 755 $< $@

python-cuda-module: cuda-module
	@$(RM) $(PYTHON_PACKAGE)/$(MODULE_PATH)
	@[ ! -e $(CUDA_MODULE) ] || install -D -m 755 $(CUDA_MODULE) $(PYTHON_PACKAGE)/$(MODULE_PATH)

$(PYTHON_PACKAGE)/lib/OpenBLAS-LICENSE.txt:
	install -D -m 755 -t $(@D) '$(BUNDLED_BLAS)'/lib/*.so*
	find '$(BUNDLED_BLAS)'-*.dist-info -name 'LICENSE*' -exec cat {} + >$@
	test -s $@

# The whole package, for PYTHONPATH=$(BUILD)/python.
python-package: python-extensions
	@$(RM) $(PYTHON_PACKAGE)/*.py
	@cp -p python/widemargin/*.py $(PYTHON_PACKAGE)

# ---- Tests and lint ----

.PHONY: python-test-setup test-sklearn test-python-versions lint-python-package

PYTHON_TEST_PACKAGES := pandas polars pyarrow pytest

$(PYTHON_TOOLS)/installed:
	$(call install_python_packages,scikit-learn $(PYTHON_TEST_PACKAGES) mpi4py)

python-test-setup: python-package $(PYTHON_TOOLS)/installed
check: export WIDEMARGIN_PYTHON = $(abspath $(PYTHON_TOOLS))/bin/python
check: $(if $(TESTS),$(if $(findstring /python,$(TESTS)),python-test-setup),python-test-setup)

# scikit-learn's own tests of its SVMs, and the package's, under each of these versions. The oldest
# runs with the oldest NumPy and SciPy that pyproject.toml allows, and the latest on the latest Python.
OLDEST_SKLEARN := 1.6
LATEST_SKLEARN := 1.10
SKLEARN_VERSIONS ?= $(OLDEST_SKLEARN) 1.7 1.8 1.9 $(LATEST_SKLEARN)
LATEST_PYTHON_VERSION := 3.15
LATEST_PYTHON ?= build/python-latest/bin/python

build/python-latest/bin/python:
	$(MICROMAMBA) create --quiet --yes --prefix $(abspath build/python-latest) \
	    --channel conda-forge python=$(LATEST_PYTHON_VERSION)

build/sklearn-$(LATEST_SKLEARN)/installed: private override PYTHON = $(LATEST_PYTHON)
build/sklearn-$(LATEST_SKLEARN)/installed: | $(LATEST_PYTHON)
build/sklearn-$(OLDEST_SKLEARN)/installed: VERSION_PINS := 'numpy==1.24.*' 'scipy==1.10.*' 'pyarrow<18'

build/sklearn-%/installed:
	$(call install_python_packages,'scikit-learn==$*.*' $(VERSION_PINS) $(PYTHON_TEST_PACKAGES))

test-sklearn:
	@scripts/need.sh build test
	@$(MAKE) --silent $(ALL_CORES) tools python-package \
	    $(SKLEARN_VERSIONS:%=build/sklearn-%/installed)
	@export PYTHONPATH='$(abspath $(BUILD))/python' PATH='$(abspath $(BIN))':"$$PATH"; \
	for python in $(SKLEARN_VERSIONS:%=build/sklearn-%/bin/python); do \
	    $$python --version && $$python -B python/tests/sklearn_suite.py && \
	    $$python -B -m pytest -q || exit; \
	done

test-python-versions:
	@$(MAKE) --no-print-directory test-sklearn SKLEARN_VERSIONS='$(OLDEST_SKLEARN) $(LATEST_SKLEARN)'

# mypy takes NumPy's types from the tests' environment.
lint-python: $(if $(filter-out python/%,$(FILES)),$(if $(filter python/%,$(FILES)),lint-python-package),lint-python-package)
lint-python-package: $(PYTHON_TOOLS)/installed
	@$(MAKE) --silent $(LINT_TOOLS)/installed
	@$(LINT_TOOLS)/bin/mypy --strict --no-error-summary --cache-dir build/mypy-package \
	    --python-executable $(PYTHON_TOOLS)/bin/python python/widemargin setup.py

# ---- Speed ----

.PHONY: bench-python

bench-python:
	$(if $(BENCH_DATA),,$(error name the folder of data sets: make $@ BENCH_DATA=DIR))
	@scripts/need.sh build bench >&2
	@$(MAKE) --silent $(ALL_CORES) tools python-test-setup >&2
	@PYTHONPATH=$(BUILD)/python $(PYTHON_TOOLS)/bin/python -B bench/python_suite.py \
	    '$(BENCH_DATA)' --bin $(BIN) $(BENCH_PYTHON_FLAGS)

# ---- The wheel ----

.PHONY: wheel test-wheel

$(WHEEL_TOOLS)/installed:
	$(call install_python_packages,build auditwheel patchelf 'scipy-openblas32==0.3.34.*')

# Built from the source distribution, so that nothing left in this tree gets in.
wheel:
	@scripts/need.sh build wheel
	@$(MAKE) --silent $(WHEEL_TOOLS)/installed
	$(RM) -r $(BUILD)/wheel
	MAKEFLAGS= CFLAGS=-O2 \
	    BUNDLED_BLAS=$$(echo '$(abspath $(WHEEL_TOOLS))'/lib/*/site-packages/scipy_openblas32) \
	    $(WHEEL_TOOLS)/bin/pyproject-build --quiet --outdir $(BUILD)/wheel
	PATH='$(abspath $(WHEEL_TOOLS))/bin':"$$PATH" \
	    auditwheel repair --wheel-dir '$(WHEEL_FOLDER)' $(BUILD)/wheel/*.whl

test-wheel:
	@$(RM) -r $(BUILD)/test-wheel
	@$(MAKE) --silent wheel WHEEL_FOLDER=$(BUILD)/test-wheel
	@python/tests/install.sh $(BUILD)/test-wheel/*.whl
