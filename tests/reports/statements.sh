# What the report says is true of the program, with either compiler, and from the cache too.
cat > main.c <<'EOF'
int small(int), large(int), from_native(void);
extern int limit;
static int helper(int n) { return large(n) + 1; }
int main(int n, char **argv) { return small(n) + helper(n) + large(n + 1) + from_native() + limit - 49; }
EOF
cat > parts.c <<'EOF'
int limit = 3, never_read[99] = {1};
volatile int sink;
int small(int n) { return 2 * n; }
__attribute__((noinline)) int large(int n) { return sink = 7 * n; }
int unused(void) { return never_read[sink]; }
int for_native(void) { return 20; }
int for_library(void) { return sink; }
int for_option(void) { return sink + 1; }
int for_script(void) { return sink + 2; }
EOF
echo 'int for_native(void); int from_native(void) { return for_native() + 2; }' | object native
archive native native.o
echo 'int for_library(void); int call(void) { return for_library(); }' | library user
link() { lto_cc -g main.o parts.o libnative.a -Wl,--no-as-needed libuser.so -Wl,--gc-sections,-u,for_option,--defsym=alias=for_script "$@"; }
check() { python3 -B "${tests:?}/reports/check.py" "$@"; }

for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -g -c main.c parts.c
  for cache in --no-lto-cache --lto-cache=cache --lto-cache=cache; do
    link -Wl,$cache -o plain
    link -Wl,$cache,--report=report.json,--report=report.txt -o prog 2> errors
    [ ! -s errors ]
    cmp prog plain
    ./prog
    check report.json prog
    has '^  small \(parts.o\): inlined into main$' cat report.txt
    has '^  unused \(parts.o\): removed$' cat report.txt
    has '^  never_read \(parts.o\): removed$' cat report.txt
    has '^  for_native .*kept visible by libnative.a\(native.o\)' cat report.txt
    has '^  for_library .*kept visible by libuser.so' cat report.txt
    has '^  for_option .*kept visible by -u' cat report.txt
    has '^  for_script .*kept visible by a linker script' cat report.txt
    has 'libnative.a has no IR \(2\)' cat report.txt
    has '^ +main calls large$' cat report.txt
    [ "$mode" = llvm-thin ] || has '^  large \(parts.o\): made local' cat report.txt
  done
  has '(GCC|LLVM): main.o and 1 more: cached' cat report.txt
  has '1\. -rdynamic exports' link -rdynamic -Wl,--report=-
done

# The sizes add up whatever is done to the file.
printf 'int twin_a(int n) { return n * 99; } int twin_b(int n) { return n * 99; } int dead(void) { return 5; }
int main(int n, char **argv) { return twin_a(n) - twin_b(n); }' | object twins -g -ffunction-sections
for option in --icf=all,--gc-sections --compress-debug-sections=zlib --separate-debug-file --emit-relocs -s; do
  cc -static twins.o -Wl,$option,--report=report.json -o prog
  check report.json prog
done
has 'saved: [1-9][0-9]* by garbage collection, [1-9][0-9]* by folding, [1-9][0-9]* by merging' cc -static twins.o -Wl,--icf=all,--gc-sections,--report=-
weld -r twins.o native.o --report=report.json -o both.o
check report.json both.o
weld --oformat binary -e main twins.o --report=report.json -o image
same "$(python3 -c 'import json; print(sum(s["size"] for s in json.load(open("report.json"))["size"]["symbols"]))')" "$(wc -c < image)"

refused 'cannot write missing/report.html: No such file' cc twins.o -Wl,--report=missing/report.html -o never
[ ! -e never ]
refused 'twins.o is both an input and a report' cc twins.o -Wl,--report=twins.o
