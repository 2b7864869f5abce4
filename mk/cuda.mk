# The CUDA module, built wherever a working nvcc is found (NVCC= leaves it out); its host emulation,
# which needs no toolkit; and make test-gpu. See docs/gpu.md.

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
# Not from the environment, where it may name another toolkit than nvcc's.
CUDA_HOME = $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
# Machine code for each architecture of the toolkit from 7.5 on, and PTX for cards that are newer.
CUDA_CODES = $(shell $(NVCC) --list-gpu-code | awk -F_ '$$2 >= 75 { printf "%s,", $$0 }')
CUDA_TARGETS ?= -arch=compute_75 -code=$(CUDA_CODES)compute_75 --threads 0
NVCCFLAGS ?= -O2 -lineinfo

# The folder that holds a file, of those in the list. Conda has its headers only under targets/.
cuda_folder = $(patsubst %/,%,$(dir $(firstword $(wildcard $(addsuffix /$(1),$(2))))))
CUDA_ROOTS = $(CUDA_HOME) $(addprefix $(CUDA_HOME)/targets/,$(shell uname -m)-linux sbsa-linux)
CUDA_INCLUDE = $(call cuda_folder,cublas_v2.h,$(CUDA_ROOTS:%=%/include))
CUDA_LIB = $(call cuda_folder,libcudart_static.a,$(foreach root,$(CUDA_ROOTS), \
               $(addprefix $(root)/,lib64 lib lib/$(shell uname -m)-linux-gnu)))

CUDA_MODULE := $(BIN)/../lib/widemargin/cuda.so
CUDA_HOST_SOURCES := $(wildcard src/backend/cuda/*.c)
CUDA_KERNEL_SOURCES := $(wildcard src/backend/cuda/*.cu)

# The module's objects in a folder. A *.real.cu file is compiled once for each precision.
CUDA_PARTS := $(basename $(notdir $(CUDA_HOST_SOURCES) $(CUDA_KERNEL_SOURCES)))
cuda_objects = $(patsubst %,$(1)/%.o,$(filter-out %.real,$(CUDA_PARTS)) \
                   $(foreach bits,32 64,$(patsubst %.real,%.$(bits),$(filter %.real,$(CUDA_PARTS)))))

# The rules for a folder, given the names of the commands that compile C and kernels.
define cuda_rules
$(1)/%.o: src/backend/cuda/%.c
	@mkdir -p $$(@D)
	$$($(2)) -c -o $$@ $$<
$(1)/%.o: src/backend/cuda/%.cu
	@mkdir -p $$(@D)
	$$($(3)) -c -o $$@ $$<
$(1)/%.32.o: src/backend/cuda/%.real.cu
	@mkdir -p $$(@D)
	$$($(3)) -DREAL_BITS=32 -c -o $$@ $$<
$(1)/%.64.o: src/backend/cuda/%.real.cu
	@mkdir -p $$(@D)
	$$($(3)) -DREAL_BITS=64 -c -o $$@ $$<
-include $$(wildcard $(1)/*.d)
endef

MODULE_FLAGS := -fPIC -fvisibility=hidden
LINK_MODULE = $(CC) $(CFLAGS) $(ALL_LDFLAGS) -shared -o $@ $^

.PHONY: cuda-module

cuda-module:

ifneq ($(NVCC),)
# The probe writes this file, with the flag that selects a host compiler if nvcc needs one.
NVCC_HOST_FLAGS := $(BUILD)/cuda/host-flags
NVCC_PROBE = scripts/probe_nvcc.sh '$(NVCC)' '$(CUDA_HOME)' '$(CUDA_INCLUDE)' '$(CUDA_LIB)' \
             '$(CUDA_HOST_COMPILER)'
IS_NVCC_EXPLICIT := $(filter-out file undefined,$(origin NVCC) $(origin CUDA_HOST_COMPILER))

COMPILE_CUDA_HOST = $(COMPILE) $(MODULE_FLAGS) -isystem $(CUDA_INCLUDE)
COMPILE_CUDA_KERNELS = $(NVCC) $(file <$(NVCC_HOST_FLAGS)) -Iinclude -Isrc $(CUDA_TARGETS) \
                       $(NVCCFLAGS) -MMD -MP $(MODULE_FLAGS:%=-Xcompiler=%) \
                       $(if $(filter -Werror,$(CFLAGS)),-Werror=all-warnings)
$(eval $(call cuda_rules,$(BUILD)/cuda,COMPILE_CUDA_HOST,COMPILE_CUDA_KERNELS))

all test-programs: cuda-module
$(call cuda_objects,$(BUILD)/cuda): $(BUILD)/NVCC_PROBE.value

# Only a successful probe is cached, so installing a host compiler takes effect at the next make.
cuda-module: $(BUILD)/NVCC_PROBE.value | check-compiler
	@mkdir -p $(dir $(NVCC_HOST_FLAGS))
	@if [ $(NVCC_HOST_FLAGS) -nt $< ] || cause=$$($(NVCC_PROBE) 2>&1 >$(NVCC_HOST_FLAGS)); then \
	    $(MAKE) --no-print-directory link-cuda-module; \
	elif $(RM) $(NVCC_HOST_FLAGS) && [ -n '$(IS_NVCC_EXPLICIT)' ]; then \
	    echo "$$cause. make NVCC= builds without the CUDA module." >&2; exit 1; \
	else \
	    $(RM) $(CUDA_MODULE); echo "Building without the CUDA module: $$cause." >&2; \
	fi

.PHONY: link-cuda-module

link-cuda-module: $(CUDA_MODULE)
	@:

# The link must find every symbol but a sanitizer's, which are the tool's to bring.
$(CUDA_MODULE): $(call cuda_objects,$(BUILD)/cuda)
	@mkdir -p $(@D)
	$(LINK_MODULE) $(if $(filter -fsanitize=%,$(CFLAGS)),,-Wl,--no-undefined) \
	    -Wl,--exclude-libs,ALL -L$(CUDA_LIB) -Wl,-rpath,$(CUDA_LIB) \
	    -lcublas -lcudart_static -lstdc++ -lm -ldl -lrt
endif

# The emulation stands in for the driver, and the module's sources are compiled as C against it.
EMULATION := $(BUILD)/emulation
EMULATION_HEADERS := -Itests/gpu/emulation
COMPILE_EMULATED_HOST = $(COMPILE) $(MODULE_FLAGS) $(EMULATION_HEADERS)
COMPILE_EMULATED_KERNELS = $(COMPILE_EMULATED_HOST) -include emulation.h -x c
$(eval $(call cuda_rules,$(EMULATION),COMPILE_EMULATED_HOST,COMPILE_EMULATED_KERNELS))

$(BUILD)/tests/gpu/emulation/%.o: ALL_CFLAGS += -fvisibility=default -fcf-protection=none
$(BUILD)/tests/gpu/emulation/%.o: LIBRARY_CPPFLAGS = $(call system_headers,openblas)
-include $(wildcard $(BUILD)/tests/gpu/emulation/*.d)

$(EMULATION)/libcuda.so.1: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/gpu/emulation/*.c))
	@mkdir -p $(@D)
	$(LINK_MODULE) -Wl,-soname,$(@F) $(shell pkg-config --libs openblas) $(LIBRARIES)

$(EMULATION)/cuda.so: $(call cuda_objects,$(EMULATION)) $(EMULATION)/libcuda.so.1
	$(LINK_MODULE) -lm

GPU_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/gpu/*.c))

$(GPU_PROGRAMS): %: %.o $(ARCHIVES)
	$(LINK_PROGRAM)

test-programs: $(EMULATION)/cuda.so $(GPU_PROGRAMS)
check: $(if $(TESTS),$(if $(filter %/cuda.t %/cuda_auto.t %/card.t,$(TESTS)),gpu-programs),gpu-programs)

.PHONY: gpu-programs test-gpu

gpu-programs: $(EMULATION)/cuda.so $(GPU_PROGRAMS)

test-gpu:
	@scripts/need.sh build test
	@$(MAKE) --no-print-directory $(ALL_CORES) check TESTS=tests/gpu/card.t
