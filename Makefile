# Builds the tools into bin/ and the libraries into lib/. The other targets are in mk/, one file for each job.

VERSION := 1.0.0
BUILD ?= build
BIN ?= bin
LIB := $(BIN)/../lib
CFLAGS ?= -O2 -g

MIN_GCC_VERSION := 16
MIN_CLANG_VERSION := 22
# Some distributions install the required GCC beside an older default.
ifeq ($(origin CC),default)
CC := $(if $(shell command -v gcc-$(MIN_GCC_VERSION)),gcc-$(MIN_GCC_VERSION),cc)
endif
# ALLOW_OLD_COMPILER=1 skips the version check. GCC 13 knows C23 only by its draft name.
C_STANDARD := $(if $(ALLOW_OLD_COMPILER),gnu2x,gnu23)

# The wrapper of any MPI. Only the tools and libwidemargin-mpi need one.
MPICC ?= mpicc
# What the wrapper adds to a command. Open MPI's, MPICH's and SimGrid's all answer this.
MPI_FLAGS := $(shell $(MPICC) -show 2>/dev/null)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
# "omp simd" is a request, which clang would warn of declining.
WARNINGS += $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),-Wno-pass-failed)
ALL_CPPFLAGS = -Iinclude -Isrc -D_GNU_SOURCE -DWIDEMARGIN_VERSION='"$(VERSION)"' $(CPPFLAGS)
ALL_CFLAGS = -std=$(C_STANDARD) -pthread -fPIC -fvisibility=hidden -fopenmp-simd -fno-math-errno \
             -ffp-contract=fast $(WARNINGS) $(CFLAGS)
# LD_LIBRARY_PATH can override DT_RUNPATH, but not the DT_RPATH that some linkers write by default.
ALL_LDFLAGS = -pthread -Wl,--as-needed,--enable-new-dtags $(LDFLAGS)

system_headers = $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(1)))
# OpenBLAS is loaded at run time, from the folder that it was built against: see src/core/blas.h.
LIBRARIES = -Wl,-rpath,$(shell pkg-config --variable=libdir openblas) -lutf8proc -lm -ldl
# Open MPI's and MPICH's wrappers take their compiler from these.
MPI_CC = OMPI_CC='$(CC)' MPICH_CC='$(CC)' $(MPICC)

# A *.simd.c file is compiled once for each instruction set and precision: see src/core/simd.h.
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
INSTRUCTION_SETS := plain avx2 avx512
else
INSTRUCTION_SETS := plain
endif
SIMD_FLAGS_avx2 := -mavx2 -mfma
SIMD_FLAGS_avx512 := -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mprefer-vector-width=512
SIMD_VARIANTS := $(foreach set,$(INSTRUCTION_SETS),$(set)_32 $(set)_64)
simd_flags = -DSIMD_VARIANT=$(1) -DREAL_BITS=$(word 2,$(subst _, ,$(1))) \
             $(SIMD_FLAGS_$(word 1,$(subst _, ,$(1))))

# The library is every layer up to api/. What the tools add to it is in an archive of its own.
SOURCES := $(filter-out $(addprefix src/,cli/% report/% mpi/% backend/cuda/%), \
                        $(wildcard src/*/*.c src/*/*/*.c))
SIMD_SOURCES := $(filter %.simd.c,$(SOURCES))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(SIMD_SOURCES),$(SOURCES))) \
           $(foreach variant,$(SIMD_VARIANTS),$(SIMD_SOURCES:%.simd.c=$(BUILD)/%.$(variant).o))
MAINS := $(wildcard src/cli/svm_*.c)
TOOL_SOURCES := $(filter-out $(MAINS),$(wildcard src/cli/*.c src/report/*.c src/mpi/*.c))
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(BUILD)/%.o)
MPI_SOURCES := $(wildcard src/mpi/*.c) tests/unit/test_mpi_thread_level.c
ARCHIVES := $(BUILD)/libtools.a $(BUILD)/libwidemargin.a
TOOLS := $(MAINS:src/cli/%.c=$(BIN)/%)

# SimGrid's wrapper cannot change its compiler, so only its flags are used. They give a file the
# simulated clock, so all files get them. They would also replace malloc. The simulator loads a copy
# of the tool for each rank, as a shared object with a main.
ifneq ($(filter -lsimgrid,$(MPI_FLAGS)),)
omit_first_word = $(wordlist 2,$(words $(1)),$(1))
SIMGRID_CPPFLAGS := $(call omit_first_word,$(filter-out -c,$(shell $(MPICC) -show -c)))
MPI_CC = $(CC)
ALL_CPPFLAGS += $(SIMGRID_CPPFLAGS) -DSMPI_NO_OVERRIDE_MALLOC
LIBRARIES += $(call omit_first_word,$(MPI_FLAGS))
$(MAINS:%.c=$(BUILD)/%.o): ALL_CFLAGS += -fvisibility=default
endif

COMPILER = $(CC)
COMPILE = $(COMPILER) $(ALL_CPPFLAGS) $(LIBRARY_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP
LINK_PROGRAM = $(MPI_CC) $(CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LIBRARIES) $(LDLIBS)

.PHONY: all tools clean check-compiler check-utf8proc have-mpi have-openblas FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: tools libraries
tools: $(TOOLS)

$(BIN)/%: $(BUILD)/src/cli/%.o $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK_PROGRAM)

$(BUILD)/libwidemargin.a: $(OBJECTS)
$(BUILD)/libtools.a: $(TOOL_OBJECTS)
$(ARCHIVES):
	$(RM) $@
	$(AR) rcs $@ $^

$(MPI_SOURCES:%.c=$(BUILD)/%.o): COMPILER = $(MPI_CC)
$(MPI_SOURCES:%.c=$(BUILD)/%.o): $(BUILD)/MPI_FLAGS.value | have-mpi
$(BUILD)/src/core/blas.o: LIBRARY_CPPFLAGS = $(call system_headers,openblas)
$(BUILD)/src/core/blas.o: | have-openblas

check-compiler:
	$(if $(ALLOW_OLD_COMPILER),,@scripts/check_compiler.sh $(MIN_GCC_VERSION) $(MIN_CLANG_VERSION) $(CC))

$(BUILD)/CC.value: | check-compiler

# The recipe that fails unless the header $(1), of the library $(2), can be included.
require_header = @$(CC) $(CPPFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 || \
    { echo "$(1) was not found: install $(2)" >&2; exit 1; }

$(addprefix $(BUILD)/src/,core/unicode.o core/vocabulary.o report/names.o): | check-utf8proc
check-utf8proc: | check-compiler
	$(call require_header,utf8proc.h,utf8proc (libutf8proc-dev))

have-mpi:
	@command -v $(firstword $(MPICC)) >/dev/null || { echo "$(MPICC) was not found: install \
	Open MPI (libopenmpi-dev), or name another MPI's wrapper in MPICC" >&2; exit 1; }

have-openblas:
	@pkg-config --exists openblas || { echo "pkg-config finds no openblas.pc: install OpenBLAS \
	(libopenblas-openmp-dev), or name its folder in PKG_CONFIG_PATH" >&2; exit 1; }

# Rewritten only when the variable changes, so that naming another MPI rebuilds what it affects.
$(BUILD)/%.value: FORCE
	@mkdir -p $(@D)
	@echo '$(subst ',,$($*))' | cmp -s - $@ || echo '$(subst ',,$($*))' >$@

$(BUILD)/%.o: %.c $(BUILD)/CC.value
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

define simd_rule
$$(BUILD)/%.$(1).o: %.simd.c $$(BUILD)/CC.value
	@mkdir -p $$(@D)
	$$(COMPILE) $$(call simd_flags,$(1)) -c -o $$@ $$<
endef
$(foreach variant,$(SIMD_VARIANTS),$(eval $(call simd_rule,$(variant))))

clean:
	$(RM) -r $(BUILD) $(BIN) lib

include $(wildcard mk/*.mk)
-include $(OBJECTS:.o=.d) $(TOOL_OBJECTS:.o=.d) $(MAINS:%.c=$(BUILD)/%.d)
