# A program with 300 MiB of code calls from end to end, and out to a library, through thunks. Under
# BTI, they land only on landing pads.
# Targets: aarch64
cat > first.c <<'EOF'
#include <stdio.h>
int middle(int), last(int);
__attribute__((noinline)) int first(int n) { return n + 1; }
int main(void) { printf("%d %d ", middle(1), last(1)); return last(0) != 201; }
EOF
echo 'int first(int), last(int); int middle(int n) { return first(n) + last(n); }' > middle.c
echo 'int first(int), puts(const char *); int last(int n) { if (!n) puts("far"); return first(n + 200); }' > last.c
gcc -O2 -fno-reorder-functions -c first.c middle.c last.c
echo '.fill 50 << 20' | assemble gap
gaps=(gap.o gap.o gap.o)
for kind in -pie -static; do
  cc $kind first.o "${gaps[@]}" middle.o "${gaps[@]}" last.o -o prog
  same "$(./prog)" '204 202 far'
done
cc -static first.o "${gaps[@]}" middle.o "${gaps[@]}" last.o -Wl,--threads=1 -o alone
cmp prog alone

echo 'int far(void) { return 7; }' | object far -O2 -fPIE -mbranch-protection=none
echo ".globl _start; _start: bti c; bl far; mov x8, 93; svc 0" | assemble start
weld -z force-bti start.o "${gaps[@]}" far.o -o prog 2> /dev/null
exits 7 ./prog

# A script may put code anywhere.
echo 'SECTIONS { .near 0x400000 : { start.o(.text) } .far 0x900000000 : { far.o(.text) } /DISCARD/ : { *(.eh_frame) } }' > script
weld -T script start.o far.o -o prog
exits 7 ./prog

echo '.globl _start; _start: cbz x0, far' | assemble short
refused 'short.o:\(.text\+0x0\).*far.* 0x[0-9a-f]+ to 0x[0-9a-f]+ goes 157286[0-9]+ bytes' weld short.o "${gaps[@]}" far.o
