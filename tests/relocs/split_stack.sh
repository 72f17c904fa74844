# A -fsplit-stack function that calls ordinary code gets a large stack first. Each program here
# recurses across several segments, and crashes if `hungry` runs off the end of one.
# Targets: x86_64 i386
cat > plain.c <<'EOF'
__attribute__((noinline)) int hungry(int n) {
  volatile char frame[14000];
  for (int i = 0; i < 14000; i++) frame[i] = 1;
  return frame[n];
}
EOF
cat > split.c <<'EOF'
int hungry(int), modest(int);
#define DESCEND(name, size, callee) __attribute__((noinline)) int name(int depth) { \
    volatile char frame[size]; \
    frame[0] = 0; \
    __asm__("" : : "r"(frame) : "memory"); \
    return depth ? name(depth - 1) + callee(depth) + frame[0] : 0; }
DESCEND(small, 64, hungry)
DESCEND(large, 512, hungry)
DESCEND(untouched, 64, modest)
int start(void) { return small(3000) + large(3000) + untouched(3000) != 9000; }
EOF
echo 'int modest(int n) { volatile int one = 1; return one; }' > modest.c
echo 'int start(void); int main(void) { return start(); }' > main.c
gcc -c plain.c main.c
gcc -c -fsplit-stack modest.c
is_adjusted() { has 'call.*<__morestack_non_split>' code_of "$1" "${2:-prog}"; }
is_left() { lacks 'stc|non_split' code_of "$1" "${2:-prog}"; }
check() {
  cc -fsplit-stack main.o "$@" -o prog
  ./prog
  is_adjusted small
  has stc code_of small prog
  is_adjusted large
  has 'lea +-0x1002..\(%.sp\)' code_of large prog
  is_left untouched
}

for compiler in gcc "$CLANG"; do
  for flags in -O0 '-O2 -fcf-protection' '-O2 -fno-plt -fpatchable-function-entry=3'; do
    # shellcheck disable=SC2086
    "$compiler" -c -fPIC -fsplit-stack $flags split.c
    check split.o modest.o plain.o
  done
done
gcc -c -O2 -fPIC -fsplit-stack -ffunction-sections split.c
check split.o modest.o plain.o -static -Wl,--gc-sections,--icf=all,--emit-relocs
lacks GNU-split-stack readelf -SW prog
has __morestack_non_split readelf -rW prog
cc -fsplit-stack main.o split.o modest.o plain.o -Wl,--split-stack-adjust-size=0x5000 -o prog
has 'lea +-0x52..\(%.sp\)' code_of large prog
cc -fsplit-stack main.o split.o modest.o plain.o -Wl,--split-stack-adjust-size=0x80000000 -o prog
has stc code_of large prog

# A shared library is ordinary code, unless it has the note, as gold leaves it.
library plain < plain.c
library modest -fsplit-stack < modest.c
cc -fsplit-stack main.o split.o -L. -lmodest -lplain -o prog
is_adjusted untouched
objcopy --add-section .note.GNU-split-stack=/dev/null libmodest.so
check split.o -L. -lmodest -lplain
cc -shared split.o -o libsplit.so
is_adjusted small libsplit.so

# -r leaves split-stack objects for the final link. It adjusts a mixture, which is then ordinary.
weld -r split.o modest.o -o both.o
has GNU-split-stack readelf -SW both.o
check both.o plain.o
weld -r split.o modest.o plain.o -o all.o
lacks GNU-split-stack readelf -SW all.o
check all.o
weld -r modest.o plain.o -o mixed.o
cc -fsplit-stack main.o split.o mixed.o -o prog
./prog

# LTO may put both kinds of function into one object.
for mode in gcc llvm llvm-thin; do
  use_lto $mode
  lto_cc -c -fsplit-stack split.c -o split_ir.o
  lto_cc -c plain.c -o plain_ir.o
  lto_cc -fsplit-stack main.o split_ir.o modest.o plain_ir.o -o prog
  ./prog
done

# A cold part runs in its function's frame, and a function with no check is left alone.
object odd -O2 -fsplit-stack -fno-partial-inlining -freorder-blocks-and-partition <<'EOF'
__attribute__((cold)) int hungry(int);
int rarely(int n) { return n == 7 ? 2 * hungry(n) + hungry(1) : n; }
__attribute__((no_split_stack)) int unchecked(int n) { return hungry(n) + 1; }
int main(void) { return rarely(7) + unchecked(1); }
EOF
has 'rarely.cold' nm odd.o
cc -fsplit-stack odd.o plain.o -Wl,--fatal-warnings -o prog
exits 5 ./prog
is_adjusted rarely
is_left unchecked

# A program may bring its own __morestack, and a check that weld does not know gets a warning.
assemble own <<'EOF'
.globl _start; .type _start, @function
_start: call __morestack; call hungry
.section .note.GNU-split-stack
EOF
echo '.globl __morestack; __morestack: ret' | assemble runtime
weld own.o runtime.o plain.o --fatal-warnings -o prog
has 'call.*<__morestack>' code_of _start prog
cc -nostartfiles own.o plain.o -o prog 2> warnings
has 'own.o: _start calls code that was built without -fsplit-stack' cat warnings
