# The shared libraries, into $(LIB). make library builds libwidemargin.so alone, and needs no MPI.

# It rises with any change to the headers that breaks a compiled program.
SONAME_VERSION := 1
LIBRARY_NAMES := widemargin widemargin-mpi
SHARED_LIBRARIES := $(LIBRARY_NAMES:%=$(LIB)/lib%.so)

# A sanitizer's symbols are the program's to bring.
LINK_SHARED = $(CFLAGS) $(ALL_LDFLAGS) -shared -Wl,-soname,$(@F) -o $@ \
              $(if $(filter -fsanitize=%,$(CFLAGS)),,-Wl,--no-undefined)

.PHONY: library libraries

library: $(LIB)/libwidemargin.so
libraries: $(SHARED_LIBRARIES)

$(SHARED_LIBRARIES): %: %.$(SONAME_VERSION)
	ln -sf $(<F) $@

$(LIB)/libwidemargin.so.$(SONAME_VERSION): $(OBJECTS)
	@mkdir -p $(BIN) $(@D)
	$(CC) $(LINK_SHARED) $^ $(LIBRARIES) $(LDLIBS)

$(LIB)/libwidemargin-mpi.so.$(SONAME_VERSION): $(BUILD)/src/mpi/transport.o \
        $(BUILD)/src/core/element.o $(LIB)/libwidemargin.so.$(SONAME_VERSION)
	$(MPI_CC) $(LINK_SHARED) $^ -Wl,-rpath,'$$ORIGIN' -lm $(LDLIBS)
