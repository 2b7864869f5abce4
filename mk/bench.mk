# make bench BENCH_DATA=DIR [BASELINE=BIN] [BENCH_FLAGS='--suites training --cases a9a'], and
# make sweep, which generates all its data: see bench/README.md.

BENCH_PEERS ?= build/bench-peers
BENCH_GENERATED ?= build/bench-data

# The recipe that runs the benchmarks with some flags, which BENCH_FLAGS can override.
define run_benchmarks
@scripts/need.sh build bench >&2
@$(MAKE) --no-print-directory $(ALL_CORES) tools $(BENCH_PEERS)/installed >&2
@$(PYTHON) -B bench --bin $(BIN) --peer-python $(BENCH_PEERS)/bin/python \
    --generated '$(BENCH_GENERATED)' $(if $(BENCH_DATA),--data '$(BENCH_DATA)') \
    $(if $(BASELINE),--baseline '$(BASELINE)') $(1) $(BENCH_FLAGS)
endef

.PHONY: bench sweep

bench:
	$(if $(BENCH_DATA),,$(error name the folder of data sets: make bench BENCH_DATA=DIR))
	$(call run_benchmarks)
	@$(if $(BENCH_FLAGS),,$(MAKE) --no-print-directory bench-python)

sweep:
	$(call run_benchmarks,--suites sweep tenfold --limit 20)

$(BENCH_PEERS)/installed:
	$(call install_python_packages,scikit-learn-intelex)
