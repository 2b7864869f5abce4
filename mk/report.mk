# svm_report, the only tool that reads JSON.

TIMING_READER := $(BUILD)/src/report/timing_reader.o

$(TIMING_READER): LIBRARY_CPPFLAGS += $(call system_headers,jansson)
$(TIMING_READER): | check-jansson
$(BIN)/svm_report $(BUILD)/fuzz_timing: LIBRARIES += $(shell pkg-config --libs jansson)

.PHONY: check-jansson

check-jansson:
	@pkg-config --exists jansson || { echo "Jansson was not found: install libjansson-dev" >&2; exit 1; }
