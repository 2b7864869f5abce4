# make install and make uninstall, with PREFIX and DESTDIR; make dist and make deb, into $(BUILD).
# make install-library installs libwidemargin alone, and needs no MPI.

PREFIX ?= /usr/local
DEB_MAINTAINER ?= The WideMargin project

TOOL_NAMES := $(MAINS:src/cli/%.c=%)
# The tools and the library look for the CUDA module at this place relative to themselves.
MODULE_PATH := lib/widemargin/cuda.so
COMPLETIONS_PATH := share/bash-completion/completions
INSTALLED = $(TOOL_NAMES:%=bin/%) $(TOOL_NAMES:%=share/man/man1/%.1) \
            $(TOOL_NAMES:%=$(COMPLETIONS_PATH)/%) $(MODULE_PATH) share/man/man3/widemargin.3 \
            $(foreach name,$(LIBRARY_NAMES),include/$(subst -,_,$(name)).h lib/lib$(name).so \
                lib/lib$(name).so.$(SONAME_VERSION) lib/pkgconfig/$(name).pc)
DIST_FILES := Makefile mk include src examples man completion docs data tests bench scripts \
              README.md CHANGELOG.md LICENSE .ci .clang-format .clang-tidy .gitignore ruff.toml \
              $(wildcard python pyproject.toml setup.py MANIFEST.in)
DIST_NAME := widemargin-$(VERSION)

installed = "$(DESTDIR)$(PREFIX)/$(1)"

# A library with its header and its pkg-config file.
define install_library
install -D -m 644 -t $(call installed,include) include/$(subst -,_,$(1)).h
install -D -m 644 -t $(call installed,lib) $(LIB)/lib$(1).so.$(SONAME_VERSION)
ln -sf lib$(1).so.$(SONAME_VERSION) $(call installed,lib/lib$(1).so)
install -d $(call installed,lib/pkgconfig)
umask 022 && scripts/pkgconfig.sh $(1) $(VERSION) "$(PREFIX)" \
    >$(call installed,lib/pkgconfig/$(1).pc)
endef

.PHONY: install install-library install-libraries uninstall dist deb test-install

install-library: library cuda-module
	$(call install_library,widemargin)
	install -D -m 644 -t $(call installed,share/man/man3) man/widemargin.3
	if [ -e $(BIN)/../$(MODULE_PATH) ]; then \
	    install -D -m 644 $(BIN)/../$(MODULE_PATH) $(call installed,$(MODULE_PATH)); \
	fi

install-libraries: libraries install-library
	$(call install_library,widemargin-mpi)

install: all install-libraries
	install -D -m 755 -t $(call installed,bin) $(TOOLS)
	install -D -m 644 -t $(call installed,share/man/man1) $(TOOL_NAMES:%=man/%.1)
	for tool in $(TOOL_NAMES); do \
	    install -D -m 644 completion/widemargin.bash $(call installed,$(COMPLETIONS_PATH))/$$tool \
	        || exit; \
	done

uninstall:
	$(RM) $(foreach file,$(INSTALLED),$(call installed,$(file)))
	$(RM) -d $(call installed,$(dir $(MODULE_PATH)))

dist:
	@mkdir -p $(BUILD)
	tar --create --gzip --file $(BUILD)/$(DIST_NAME).tar.gz --transform 's,^,$(DIST_NAME)/,S' \
	    --sort=name --owner=0 --group=0 --numeric-owner --exclude='*.t.err' \
	    --exclude=__pycache__ --exclude='*.so' --exclude='*.egg-info' $(DIST_FILES)

deb:
	@scripts/need.sh build deb
	$(RM) -r $(BUILD)/deb
	umask 022 && $(MAKE) $(ALL_CORES) install PREFIX=/usr DESTDIR=$(BUILD)/deb/root
	scripts/deb.sh $(BUILD)/deb $(VERSION) '$(DEB_MAINTAINER)' $(BUILD)

test-install:
	@scripts/need.sh build deb
	@tests/install.sh
