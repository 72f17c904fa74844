# Real programs run when laid out by GNU ld's own script, by the one that weld prints, and by
# scripts that add to weld's.
cat > main.cc <<'EOF'
#include <cstdio>
thread_local int local = 1;
static struct Early { int value; Early() : value(40) {} } early;
__attribute__((used, section(".plugins.b"))) static const int second = 2;
__attribute__((used, section(".plugins.a"))) static const int first = 1;
extern "C" const int plugins[] __attribute__((weak));
int main() { try { throw early.value + local; } catch (int n) { return n + (plugins ? plugins[0] : 0); } }
EOF
g++ -c main.cc
between_rules() { sed -n '/^=====/,/^=====/{/^=====/!p}'; }
for kind in -pie -no-pie -static; do
  flags=()
  [ $kind != -pie ] || flags=(-pie)
  ld.bfd "${flags[@]}" -z relro --verbose | between_rules > gnu.ld
  cxx $kind main.o -T gnu.ld -o prog
  exits 41 ./prog
  has GNU_RELRO readelf -lW prog

  weld -m "$EMULATION" "${flags[@]}" --verbose | between_rules > weld.ld
  # On AArch64, weld relaxes less under any script of the user's.
  cxx $kind main.o -Wl,-dT,weld.ld,--no-relax -o scripted
  cxx $kind main.o -Wl,--no-relax -o plain
  cmp scripted plain

  for where in 'AFTER .rodata' 'BEFORE .eh_frame'; do
    echo "SECTIONS { .plugins : { plugins = .; KEEP(*(SORT(.plugins.*))) } } INSERT $where" > insert.ld
    cxx $kind main.o -T insert.ld -Wl,--gc-sections -o prog
    exits 42 ./prog
  done
done

echo 'int shown, unshown;' | object lib -fPIC
echo 'VERSION { V1 { global: shown; local: *; }; } INPUT(lib.o) OUTPUT(named.so)' > input.ld
weld -m "$EMULATION" -shared input.ld
same "$(exports named.so)" shown@@V1

echo ".globl _start; _start: $(exit_code 3); .data; .byte 1" | assemble bare
for option in -n -N; do
  weld -m "$EMULATION" $option bare.o -o prog
  exits 3 ./prog
done
[ "$(stat -c %s prog)" -lt 4096 ]
has '\.text .* WAX ' readelf -SW prog

# With -r, a script joins sections, and leaves groups alone.
echo 'SECTIONS { .plugins : { plugins = .; *(SORT(.plugins.*)) } }' > partial.ld
weld -r -T partial.ld main.o -o partial.o
cxx partial.o -o prog
exits 42 ./prog
