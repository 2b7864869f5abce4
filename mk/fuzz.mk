# `make fuzz` runs each tests/fuzz/fuzz_NAME.c under libFuzzer, AddressSanitizer and
# UndefinedBehaviorSanitizer for FUZZ_SECONDS; `make fuzz-NAME` runs one. A target starts from the
# files in tests/fuzz/seeds/NAME and the words in tests/fuzz/NAME.dict, if they exist. What it
# learns and any input that fails are kept in $(FUZZ_BUILD).

FUZZ_SECONDS ?= 600
FUZZ_BUILD ?= build/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
               -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
FUZZ_RUNS := $(patsubst tests/fuzz/fuzz_%.c,fuzz-%,$(wildcard tests/fuzz/fuzz_*.c))

.PHONY: fuzz fuzz-programs $(FUZZ_RUNS)

fuzz: $(FUZZ_RUNS)

# One make builds them all, since runs side by side would write the same objects.
fuzz-programs:
	@scripts/need.sh build fuzz
	$(MAKE) CC=$(CLANG) CFLAGS='$(FUZZ_CFLAGS)' BUILD=$(FUZZ_BUILD) \
	    $(FUZZ_RUNS:fuzz-%=$(FUZZ_BUILD)/fuzz_%)

$(FUZZ_RUNS): fuzz-%: fuzz-programs
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
	    -artifact_prefix=$(FUZZ_BUILD)/$*- $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
	    $(FUZZ_BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*)

# The readers lie in these layers, so the solver need not be built.
FUZZ_OBJECTS = $(filter $(addprefix $(BUILD)/src/,core/% parallel/% io/% report/%), \
                       $(OBJECTS) $(TOOL_OBJECTS))

$(BUILD)/libreaders.a: $(FUZZ_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(BUILD)/libreaders.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(ALL_LDFLAGS) -o $@ $^ $(LIBRARIES) $(LDLIBS)

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
