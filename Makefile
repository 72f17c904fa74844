# `make` builds weld in build/, and installs nothing. See the README for the other targets.

BUILD ?= build
PREFIX ?= /usr/local
LIBEXECDIR ?= $(PREFIX)/libexec
MANDIR ?= $(PREFIX)/share/man
CC_FOR_BUILD ?= cc
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wno-unused-parameter
FLAGS := -std=gnu17 -D_GNU_SOURCE -Isrc -pthread $(WARNINGS)

# Loading shared libraries would take longer than a small link does, so they are linked statically
# unless SHARED_LIBRARIES is set. libiberty has no shared form.
LIBRARY_NAMES := -liberty -ldeflate -ljansson -lnettle -lzstd -lz
ifdef SHARED_LIBRARIES
LIBRARIES ?= $(LIBRARY_NAMES)
else
LIBRARIES ?= -Wl,-Bstatic $(LIBRARY_NAMES) -Wl,-Bdynamic
endif

HOST_TRIPLET := $(shell $(CC) -dumpmachine 2> /dev/null)

ifdef SANITIZE
FLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -DWELD_SANITIZED
FLAGS += $(if $(findstring address,$(SANITIZE)),-DWELD_CHECKED_MEMORY)
endif

# For testing: src/base/parallel.h explains it.
ifdef FINEST_GRAIN
FLAGS += -DFINEST_GRAIN=$(FINEST_GRAIN)
endif

SOURCES := $(sort $(shell find src -name '*.c'))
PAGE_FILES := $(wildcard src/report/page/*)
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(PAGE_FILES:%=$(BUILD)/obj/%.o)
ALIASES := $(BUILD)/ld.weld $(BUILD)/libexec/weld/ld $(BUILD)/libexec/weld/ld.bfd
TRIPLETS := $(sort $(HOST_TRIPLET) $(addsuffix -linux-gnu,x86_64 i386 i686 aarch64 riscv64))
TRIPLETS += arm-linux-gnueabihf arm-linux-gnueabi arm-none-eabi
RUN_NAMES := cc ld ld.bfd ld.gold ld.lld ld.mold ld.weld
RUN_NAMES += $(foreach name,ld ld.bfd ld.gold,$(TRIPLETS:%=%-$(name)))
ALIASES += $(RUN_NAMES:%=$(BUILD)/libexec/weld/run/%)
DISTCC_PROGRAMS := weld-distcc weld-distcc-job
ALIASES += $(DISTCC_PROGRAMS:%=$(BUILD)/%)
UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_TESTS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/unit/%)

.PHONY: all install uninstall deb packages unit-tests test fuzz world distro demo bench lint format clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/weld $(ALIASES)

$(BUILD)/weld: $(OBJECTS) $(BUILD)/obj/LIBRARIES.value
	$(CC) $(FLAGS) $(CFLAGS) $(LDFLAGS) $(OBJECTS) $(LIBRARIES) -o $@

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(filter-out %/main.o,$(OBJECTS))
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/fuzzer: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/fuzz/*.c)) $(filter-out %/main.o,$(OBJECTS))
	$(CC) $(FLAGS) $(CFLAGS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

$(OBJECTS): CPPFLAGS += $(if $(findstring fuzzer,$(SANITIZE)),-include tests/fuzz/state.h)

$(BUILD)/obj/%.o: %.c Makefile | packages
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# The report's page is built in: report.css becomes the string report_css.
$(BUILD)/obj/src/report/page/%.o: src/report/page/% Makefile
	@mkdir -p $(@D)
	{ echo 'const char $(subst .,_,$*)[] = ""'; od -An -v -to1 $< | sed 's/ /\\/g; s/.*/"&"/'; echo ';'; } | \
	  $(CC) $(CFLAGS) -xc -c - -o $@

ifneq ($(findstring x86_64,$(HOST_TRIPLET)),)
$(BUILD)/obj/src/base/digest_avx2.o: FLAGS += -mavx2
endif

# weld finds its folder of links by a relative path.
LD_FOLDER = $(shell realpath -ms --relative-to="$(PREFIX)/bin" "$(LIBEXECDIR)/weld")
$(BUILD)/obj/src/cli/run.o: FLAGS += -DINSTALLED_LD_FOLDER='"$(LD_FOLDER)"'
$(BUILD)/obj/src/cli/run.o: $(BUILD)/obj/LD_FOLDER.value

# NAME.value changes only when the variable NAME does.
$(BUILD)/obj/%.value: FORCE
	@mkdir -p $(@D)
	@echo '$($*)' | cmp -s - $@ || echo '$($*)' > $@

$(BUILD)/ld.weld: | $(BUILD)/weld
	ln -sf weld $@

$(BUILD)/weld-distcc $(BUILD)/weld-distcc-job: | $(BUILD)/weld
	ln -sfr distcc/$(@F) $@

$(BUILD)/libexec/weld/run/%: | $(BUILD)/libexec/weld/ld
	@mkdir -p $(@D)
	ln -sf ../ld $@

$(BUILD)/libexec/weld/%: | $(BUILD)/weld
	@mkdir -p $(@D)
	ln -sf ../../weld $@

# weld prints its own manual page and completions. A cross-compiled weld cannot run here, so a second
# one is built for that, unless NATIVE_WELD is a command that runs one.
NATIVE_WELD ?= $(BUILD)/native-weld
NATIVE_MAKE = env -i PATH="$$PATH" $(MAKE) $(filter -j% -s,$(MFLAGS)) CC='$(CC_FOR_BUILD)' CFLAGS=-O0
$(BUILD)/native-weld: $(BUILD)/weld
	if $< --version > /dev/null 2>&1; then ln -sf weld $@; else \
	  $(NATIVE_MAKE) BUILD=$(BUILD)/native $(BUILD)/native/weld && ln -sf native/weld $@; fi

# Every link is relative, so that the tree can be moved.
ROOT = "$(DESTDIR)$(PREFIX)"
LD_ROOT = "$(DESTDIR)$(LIBEXECDIR)/weld"
MAN_ROOT = "$(DESTDIR)$(MANDIR)/man1"
BASH_ROOT = $(ROOT)/share/bash-completion/completions
ZSH_ROOT = $(ROOT)/share/zsh/site-functions
install: all $(filter $(BUILD)/native-weld,$(NATIVE_WELD))
	install -D -m 755 $(BUILD)/weld $(ROOT)/bin/weld
	install -D -m 644 -t $(ROOT)/share/doc/weld README.md CHANGELOG.md LICENSE
	install -D -m 644 -t $(ROOT)/share/doc/weld/docs docs/*
	install -d $(LD_ROOT)/run $(MAN_ROOT) $(BASH_ROOT) $(ZSH_ROOT)
	install -D -t $(ROOT)/share/weld/distcc $(DISTCC_PROGRAMS:%=distcc/%)
	install -m 644 -t $(ROOT)/share/weld/distcc distcc/*.py
	for name in $(DISTCC_PROGRAMS); do ln -sf ../share/weld/distcc/$$name $(ROOT)/bin; done
	ln -sf weld $(ROOT)/bin/ld.weld
	for name in ld ld.bfd; do ln -sfr $(ROOT)/bin/weld $(LD_ROOT)/$$name; done
	for name in $(RUN_NAMES); do ln -sf ../ld $(LD_ROOT)/run/$$name; done
	$(NATIVE_WELD) --help=man > $(MAN_ROOT)/weld.1
	$(NATIVE_WELD) --help=bash > $(BASH_ROOT)/weld
	$(NATIVE_WELD) --help=zsh > $(ZSH_ROOT)/_weld
	chmod 644 $(MAN_ROOT)/weld.1 $(BASH_ROOT)/weld $(ZSH_ROOT)/_weld

uninstall:
	rm -rf $(LD_ROOT) $(ROOT)/share/weld $(ROOT)/share/doc/weld
	rm -f $(addprefix $(ROOT)/bin/,weld ld.weld $(DISTCC_PROGRAMS))
	rm -f $(MAN_ROOT)/weld.1 $(BASH_ROOT)/weld $(ZSH_ROOT)/_weld

deb: all
	rm -rf $(BUILD)/package
	$(MAKE) install PREFIX=/usr LIBEXECDIR=/usr/libexec MANDIR=/usr/share/man DESTDIR=$(BUILD)/package
	scripts/deb $(BUILD)

packages:
	@CC='$(CC) $(CPPFLAGS)' scripts/packages check

unit-tests: $(UNIT_TESTS)

# INSTALL_PACKAGES=no leaves the system as it is.
test:
ifneq ($(INSTALL_PACKAGES),no)
	@scripts/packages install build test || echo 'Some tests will fail for want of these.' >&2
endif
	@$(MAKE) --no-print-directory all unit-tests
	@tests/run $(BUILD) $(TESTS)

FUZZ_SECONDS ?= 600
fuzz: all
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang SANITIZE=address,undefined,fuzzer-no-link CFLAGS='-O1 -g' $(BUILD)/fuzz/fuzzer
	@tests/fuzz/run $(BUILD) $(BUILD)/fuzz/fuzzer $(FUZZ_SECONDS) $(FUZZ_TARGETS)

world: all
	@tests/large/world $(BUILD)/weld $(BUILD)/world $(PROJECTS)

DISTRO_DIR ?= $(BUILD)/distro
distro:
	@MAKEFLAGS= tests/distro/run $(DISTRO_DIR) $(PACKAGES)

demo: all
	@demo/run $(BUILD)

# The peers and the workloads take some minutes to make, once.
BENCH_DIR ?= $(BUILD)/bench
bench: all
	@bench/peers $(BENCH_DIR)/peers
	@bench/workloads $(BENCH_DIR)
	@MAKEFLAGS= python3 -B bench/run.py $(BUILD)/weld $(BENCH_DIR) $(BENCH_OPTIONS)

lint:
	@scripts/lint $(FLAGS)

format:
	clang-format -i $(shell find src tests demo -name '*.[ch]')
	ruff format -q bench tests distcc/*

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.d) $(wildcard $(BUILD)/obj/tests/fuzz/*.d)
