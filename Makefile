# `make` builds weld in build/, and installs nothing. See the README for the other targets.

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wno-unused-parameter
FLAGS := -std=gnu17 -D_GNU_SOURCE -Isrc -pthread $(WARNINGS)

# Loading shared libraries would take longer than a small link does.
LIBRARIES ?= -Wl,-Bstatic -liberty -ljansson -lzstd -lz -Wl,-Bdynamic

ifdef SANITIZE
FLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -DWELD_SANITIZED
FLAGS += $(if $(findstring address,$(SANITIZE)),-DWELD_CHECKED_MEMORY)
endif

SOURCES := $(sort $(shell find src -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)
ALIASES := $(BUILD)/ld.weld $(BUILD)/libexec/weld/ld $(BUILD)/libexec/weld/ld.bfd
UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_TESTS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/unit/%)

.PHONY: all packages unit-tests test demo bench lint format clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/weld $(ALIASES)

$(BUILD)/weld: $(OBJECTS)
	$(CC) $(FLAGS) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(filter-out %/main.o,$(OBJECTS))
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/obj/%.o: %.c Makefile | packages
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine 2> /dev/null)),)
$(BUILD)/obj/src/base/digest_avx2.o: FLAGS += -mavx2
endif

$(BUILD)/ld.weld: | $(BUILD)/weld
	ln -sf weld $@

$(BUILD)/libexec/weld/%: | $(BUILD)/weld
	@mkdir -p $(@D)
	ln -sf ../../weld $@

packages:
	@CC='$(CC)' scripts/packages check

unit-tests: $(UNIT_TESTS)

test: all unit-tests
	@tests/run $(BUILD) $(TESTS)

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

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.d)
