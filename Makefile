# `make` builds weld in build/, and installs nothing. See the README for the other targets.

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wno-unused-parameter
FLAGS := -std=gnu17 -D_GNU_SOURCE -Isrc -pthread $(WARNINGS)

# Loading shared libraries would take longer than a small link does.
LIBRARIES ?= -Wl,-Bstatic -liberty -ljansson -lnettle -lzstd -lz -Wl,-Bdynamic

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
RUN_NAMES := cc ld ld.bfd ld.gold ld.lld ld.mold ld.weld aarch64-linux-gnu-ld riscv64-linux-gnu-ld
ALIASES += $(RUN_NAMES:%=$(BUILD)/libexec/weld/run/%)
DISTCC_PROGRAMS := weld-distcc weld-distcc-job
ALIASES += $(DISTCC_PROGRAMS:%=$(BUILD)/%)
HELP_FILES := man/man1/weld.1 bash-completion/completions/weld zsh/site-functions/_weld
UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_TESTS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/unit/%)

.PHONY: all install uninstall deb packages unit-tests test fuzz world demo bench lint format clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/weld $(ALIASES)

$(BUILD)/weld: $(OBJECTS)
	$(CC) $(FLAGS) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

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

ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine 2> /dev/null)),)
$(BUILD)/obj/src/base/digest_avx2.o: FLAGS += -mavx2
endif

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

# Every link is relative, so that the tree can be moved.
ROOT = "$(DESTDIR)$(PREFIX)"
install: all
	install -D -m 755 $(BUILD)/weld $(ROOT)/bin/weld
	install -D -m 644 -t $(ROOT)/share/doc/weld README.md CHANGELOG.md LICENSE
	install -D -m 644 -t $(ROOT)/share/doc/weld/docs docs/*
	install -d $(ROOT)/libexec/weld/run $(addprefix $(ROOT)/share/,$(dir $(HELP_FILES)))
	install -D -t $(ROOT)/share/weld/distcc $(DISTCC_PROGRAMS:%=distcc/%)
	install -m 644 -t $(ROOT)/share/weld/distcc distcc/*.py
	for name in $(DISTCC_PROGRAMS); do ln -sf ../share/weld/distcc/$$name $(ROOT)/bin; done
	ln -sf weld $(ROOT)/bin/ld.weld
	for name in ld ld.bfd; do ln -sf ../../bin/weld $(ROOT)/libexec/weld/$$name; done
	for name in $(RUN_NAMES); do ln -sf ../ld $(ROOT)/libexec/weld/run/$$name; done
	$(BUILD)/weld --help=man > $(ROOT)/share/man/man1/weld.1
	$(BUILD)/weld --help=bash > $(ROOT)/share/bash-completion/completions/weld
	$(BUILD)/weld --help=zsh > $(ROOT)/share/zsh/site-functions/_weld

uninstall:
	rm -rf $(ROOT)/libexec/weld $(ROOT)/share/weld $(ROOT)/share/doc/weld
	rm -f $(addprefix $(ROOT)/bin/,$(DISTCC_PROGRAMS))
	rm -f $(ROOT)/bin/weld $(ROOT)/bin/ld.weld $(addprefix $(ROOT)/share/,$(HELP_FILES))

deb: all
	rm -rf $(BUILD)/package
	$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/package
	scripts/deb $(BUILD)

packages:
	@CC='$(CC)' scripts/packages check

unit-tests: $(UNIT_TESTS)

test: all unit-tests
	@tests/run $(BUILD) $(TESTS)

FUZZ_SECONDS ?= 600
fuzz: all
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang SANITIZE=address,undefined,fuzzer-no-link CFLAGS='-O1 -g' $(BUILD)/fuzz/fuzzer
	@tests/fuzz/run $(BUILD) $(BUILD)/fuzz/fuzzer $(FUZZ_SECONDS) $(FUZZ_TARGETS)

world: all
	@tests/large/world $(BUILD)/weld $(BUILD)/world $(PROJECTS)

demo: all
	@demo/run $(BUILD)

# The peers are the linkers on the PATH. The workloads take some minutes to make, once.
BENCH_DIR ?= $(BUILD)/bench
bench: all
	@bench/workloads $(BENCH_DIR)
	@MAKEFLAGS= python3 -B bench/run.py $(BUILD)/weld $(BENCH_DIR) $(BENCH_OPTIONS)

lint:
	@scripts/lint $(FLAGS)

format:
	clang-format -i $(shell find src tests demo -name '*.[ch]')
	ruff format -q bench tests distcc/*

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.d)
