# The linker's own symbols mark the parts of the image, and yield to a program's own.
cat > main.c <<'EOF'
#include <string.h>
extern char __ehdr_start[], __executable_start[], etext[], edata[], __bss_start[], end[], _end[];
extern char _DYNAMIC[] __attribute__((weak));
char data = 1, zeros;
static int in_order(void **p) { return !p[1] || (p[0] <= p[1] && in_order(p + 1)); }
int main(void) {
  void *order[] = {__executable_start, __ehdr_start, main, etext, &data, edata, __bss_start, &zeros, end, _end, 0};
  return memcmp(__ehdr_start, "\177ELF", 4) || !in_order(order) ? 9 : _DYNAMIC != 0;
}
EOF
for kind in "${KINDS[@]}"; do
  cc "$kind" main.c -o prog
  exits "$([ "$kind" = -static ] && echo 0 || echo 1)" ./prog
done
echo 'int end = 5, etext = 6; int main(void) { return end + etext; }' | cc -xc - -o prog
exits 11 ./prog

# A library finds the executable's bounds, and not its own.
echo 'extern char __executable_start[], end[]; char *bounds[] = {__executable_start, end};' | library bounds
cc -no-pie -xc - -xnone libbounds.so -o prog <<'EOF'
extern char __ehdr_start[], _end[], *bounds[];
int main(void) { return bounds[0] == __ehdr_start && bounds[1] == _end; }
EOF
exits 1 ./prog

# __ehdr_start is there only if the header is loaded. A weak reference then finds it null.
echo ".globl _start; _start: $(exit_code 0); .data; .dc.a __ehdr_start" > header.s
assemble header < header.s
refused 'undefined symbol: __ehdr_start' weld -N header.o
has 'header.o' cat errors
echo 'SECTIONS { . = 0x401000; PROVIDE(__ehdr_start = .); .text : { *(.text) } }' > stand-in.ld
weld -T stand-in.ld header.o -o prog
same "$(address_of __ehdr_start prog)" $((0x401000))
echo '.weak __ehdr_start' | cat - header.s | assemble header
weld -N header.o -o prog
has '0x[0-9a-f]+ (00000000 ){1,2} ' readelf -x .data prog
