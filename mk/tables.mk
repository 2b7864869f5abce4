# The tools' readers of tables and matrices, which use libcsv for quoted cells.

TABLE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard src/cli/table/*.c))

LINK_PROGRAM += -lcsv
$(BUILD)/libtools.a: $(TABLE_OBJECTS)
$(BUILD)/src/cli/table/cell_splitter.o: | check-libcsv

.PHONY: check-libcsv

check-libcsv: | check-compiler
	$(call require_header,csv.h,libcsv (libcsv-dev))

$(BUILD)/fuzz_table $(BUILD)/fuzz_npy: LDLIBS += $(BUILD)/libtables.a $(BUILD)/libreaders.a \
    -lcsv -lutf8proc -lm
$(BUILD)/fuzz_table $(BUILD)/fuzz_npy: | $(BUILD)/libtables.a

$(BUILD)/libtables.a: $(TABLE_OBJECTS) $(BUILD)/src/learn/prepared_rows.o
	$(RM) $@
	$(AR) rcs $@ $^

-include $(TABLE_OBJECTS:.o=.d)
