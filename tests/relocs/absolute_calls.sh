# A call is relative, so from an output that moves it reaches an absolute address through the PLT.
rom=0x20000000
[ "$TARGET" != armhf ] || typed='.type rom, %function'
echo ".globl rom; rom = $rom; ${typed:-}" | assemble rom
echo ".globl code, code_end; code: $(returning 5); code_end:" | assemble code
object main -O2 -fPIC <<EOF
#include <string.h>
#include <sys/mman.h>
extern char code[], code_end[];
static int best(void) { return 1; }
static void *choose(void) { return best; }
int pick(void) __attribute__((ifunc("choose")));
int rom(void);
__attribute__((noinline)) int jump(void) { return rom(); }
int run(void) {
  char *page = mmap((void *)$rom, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  memcpy(page, code, code_end - code);
  __builtin___clear_cache(page, page + 4096);
  return rom() + jump() + pick();
}
EOF
echo 'int run(void); int main(void) { return run(); }' | object start
echo '{ global: run; local: *; };' > lib.map
for definition in rom.o -Wl,--defsym=rom=$rom; do
  for kind in "${KINDS[@]}" -Wl,-z,now; do
    cc "$kind" start.o main.o code.o "$definition" -o prog
    exits 11 ./prog
  done
  for option in --version-script=lib.map -Bsymbolic -Bno-symbolic; do
    cc -shared main.o code.o "$definition" -Wl,$option -o librun.so
    cc start.o -L. -lrun -o prog
    exits 11 ./prog
  done
done

# An entry cannot stand for a place some way after its symbol.
echo ".globl _start; _start: $CALL rom+8" | assemble a
weld a.o rom.o -o prog
refused 'a.o.* against rom cannot' weld -pie a.o rom.o
