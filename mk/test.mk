# make check runs the tests, or those in TESTS. make test first installs what they need.

GPU_TEST_SOURCES := $(wildcard tests/gpu/test_*.c tests/gpu/*.t)
TESTS ?= $(wildcard tests/cram/*.t tests/unit/test_*.c tests/api/test_*.c)
ifeq ($(origin TESTS),file)
ifneq ($(shell nvidia-smi -L 2>/dev/null | grep '^GPU'),)
TESTS += $(GPU_TEST_SOURCES)
else
SKIPPED_TESTS := $(GPU_TEST_SOURCES)
endif
endif

test_programs = $(patsubst %.c,$(BUILD)/%,$(filter %.c,$(1)))
RUN_TESTS = WIDEMARGIN_CFLAGS='$(CFLAGS)' WIDEMARGIN_CC='$(CC)' $(PYTHON) tests/run.py \
            --build $(BUILD) --bin $(BIN) $(if $(JOBS),--jobs $(JOBS))

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: test check test-programs test-prefix sanitize test-threads

test:
	@scripts/need.sh build test
	@$(MAKE) --no-print-directory $(ALL_CORES) check

# Open MPI leaks from components that it has unloaded, which no suppression can name. So leaks are
# looked for only in what runs without mpirun.
sanitize:
	@scripts/need.sh build test
	@ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 \
	    OMPI_MCA_orte_fork_agent='env LSAN_OPTIONS=detect_leaks=0' \
	    $(MAKE) --no-print-directory CFLAGS='-O1 -g1 $(SANITIZERS)' \
	    BUILD=$(BUILD)/sanitize BIN=$(BUILD)/sanitize/bin check

# Open MPI and OpenBLAS synchronise in ways that ThreadSanitizer cannot see, so this runs no MPI, and
# the serial OpenBLAS where there is one. gcc's runtime fails on kernels with wide address
# randomisation, which setarch turns off where it may.
THREAD_TESTS := $(addprefix tests/api/test_,threads.c callbacks.c training.c data.c)
test-threads:
	@scripts/need.sh build test
	@TSAN_OPTIONS=halt_on_error=1 LD_LIBRARY_PATH=$(firstword $(wildcard /usr/lib/*/openblas-serial)) \
	    $$(setarch -R true 2>/dev/null && echo setarch -R) \
	    $(MAKE) --no-print-directory CFLAGS='-O1 -g -fsanitize=thread' \
	    BUILD=$(BUILD)/threads BIN=$(BUILD)/threads/bin check TESTS='$(THREAD_TESTS)'

test-programs: $(TOOLS) $(call test_programs,$(TESTS))

check: $(if $(filter %.t,$(TESTS)),all) $(call test_programs,$(TESTS))
	@$(RUN_TESTS) $(TESTS) --skip $(SKIPPED_TESTS)

# The libraries as a user would install them.
check: $(if $(filter %/library.t,$(TESTS)),test-prefix)
test-prefix: all
	@$(MAKE) --silent install-libraries DESTDIR= PREFIX='$(abspath $(BUILD))/prefix'

$(BUILD)/tests/%.o: ALL_CPPFLAGS += -Itests/unit

API_TESTS := $(call test_programs,$(wildcard tests/api/test_*.c))
FAULT_TESTS := $(filter %_faults,$(API_TESTS))
WRAPPED := malloc calloc realloc free fopen fdopen fopencookie fclose pthread_create

$(filter $(BUILD)/tests/api/test_mpi_%,$(API_TESTS:=.o)): COMPILER = $(MPI_CC)
$(FAULT_TESTS): LDLIBS += $(WRAPPED:%=-Wl,--wrap=%)

# Linked with the shared libraries, these can reach only what the headers declare.
$(filter-out $(FAULT_TESTS),$(API_TESTS)): %: %.o $(SHARED_LIBRARIES)
	$(LINK_PROGRAM) -Wl,-rpath,'$(abspath $(LIB))'

$(FAULT_TESTS) $(filter-out $(API_TESTS),$(call test_programs,$(wildcard tests/*/test_*.c))): \
        %: %.o $(ARCHIVES)
	$(LINK_PROGRAM)

-include $(wildcard $(BUILD)/tests/*/*.d)
