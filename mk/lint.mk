# make lint checks every source, or those in FILES. make format lays them out in place.

FILES ?= $(shell find include examples src python setup.py tests bench scripts man completion .ci \
                      -type f 2>/dev/null)
LINT_TOOLS ?= build/lint-tools
CLANG ?= clang-$(MIN_CLANG_VERSION)
CLANG_FORMAT ?= clang-format-$(MIN_CLANG_VERSION)
CLANG_TIDY ?= clang-tidy-$(MIN_CLANG_VERSION)

c_files = $(filter %.c %.h %.cu %.cuh,$(FILES))
python_files = $(filter %.py,$(FILES))
typed_files = $(filter bench/%.py scripts/%.py,$(FILES))
shell_files = $(filter %.sh completion/% .ci/run,$(FILES))
man_files = $(filter man/%,$(FILES))
tidy_files = $(filter %.c,$(FILES))

# The emulation's headers stand in for the CUDA toolkit's.
TIDY = $(CLANG_TIDY) --quiet $(1) -- $(ALL_CPPFLAGS) -Itests/unit -Itests/gpu/emulation \
       $(addprefix -isystem ,$(PYTHON_INCLUDE)) \
       $(call system_headers,ompi-c openblas) -std=$(C_STANDARD) -fopenmp-simd \
       -fno-caret-diagnostics $(WARNINGS)

.PHONY: lint lint-layout lint-python lint-shell lint-man lint-house format strict

lint:
	@scripts/need.sh build lint
	@$(MAKE) --no-print-directory --keep-going lint-layout lint-python lint-shell lint-man \
	    lint-house $(tidy_files:%=tidy/%)

lint-layout:
	$(if $(c_files),@$(CLANG_FORMAT) --dry-run --Werror $(c_files))

lint-python: $(if $(python_files),$(LINT_TOOLS)/installed)
	$(if $(python_files),@$(LINT_TOOLS)/bin/ruff check --quiet $(python_files))
	$(if $(python_files),@$(LINT_TOOLS)/bin/ruff format --quiet --diff $(python_files))
	$(if $(typed_files),@$(LINT_TOOLS)/bin/mypy --strict --ignore-missing-imports \
	    --no-error-summary --cache-dir build/mypy $(typed_files))

lint-shell:
	$(if $(shell_files),@shellcheck --external-sources $(shell_files))

lint-man:
	$(if $(man_files),@mandoc -T lint -W warning $(man_files))

# These rules are about the whole tree, so a choice of FILES leaves them out.
lint-house:
	$(if $(filter file,$(origin FILES)),@$(PYTHON) scripts/house_rules.py)

tidy/%.simd.c:
	@$(call TIDY,$*.simd.c) $(call simd_flags,$(firstword $(SIMD_VARIANTS)))
	@$(call TIDY,$*.simd.c) $(call simd_flags,$(lastword $(SIMD_VARIANTS)))

tidy/%.c:
	@$(call TIDY,$*.c)

format: $(if $(python_files),$(LINT_TOOLS)/installed)
	$(if $(c_files),@$(CLANG_FORMAT) -i $(c_files))
	$(if $(python_files),@$(LINT_TOOLS)/bin/ruff check --quiet --select I --fix $(python_files))
	$(if $(python_files),@$(LINT_TOOLS)/bin/ruff format --quiet $(python_files))

$(LINT_TOOLS)/installed:
	$(call install_python_packages,ruff==0.17.9 mypy==2.5.0)

# The arguments of a make that builds everything with compiler $(1), in $(BUILD)/$(2).
strict_build = --no-print-directory CC='$(1)' CFLAGS='-O2 -Werror' BUILD=$(BUILD)/$(2) \
               BIN=$(BUILD)/$(2)/bin test-programs

strict:
	@scripts/need.sh build lint
	@$(MAKE) $(call strict_build,$(CC),gcc)
	@$(MAKE) $(call strict_build,$(CLANG),clang)
