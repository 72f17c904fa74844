# newlib and libgcc call back into IR, also from the members that only code generation asks for.
# Targets: armhf
cat > stubs.c <<'EOF'
static int system_call(int number, int a, const void *b, int c) {
  register int r0 __asm__("r0") = a, r2 __asm__("r2") = c, r7 __asm__("r7") = number;
  register const void *r1 __asm__("r1") = b;
  __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
  return r0;
}
int _write(int file, const char *bytes, int size) { return system_call(4, file, bytes, size); }
void _exit(int status) { for (;;) system_call(1, status, 0, 0); }
void *_sbrk(int size) { static char heap[8192] __attribute__((aligned(8))), *end = heap; return (end += size) - size; }
int __aeabi_idiv0(int result) { return 7; }
static int thread[4] = {[2] = 5};
void *__aeabi_read_tp(void) { return thread; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
#include <unistd.h>
volatile int zero, nine = 9;
__thread volatile int own;
void _start(void) {
  printf("%d %d %d", nine / zero, nine % 5 + (int)(nine * 1.5), own);
  puts("");
  _exit(0);
}
EOF
flags=(-Os -marm -fomit-frame-pointer)
libraries=(-nostartfiles --specs=nano.specs --specs=nosys.specs '-Wl,--gc-sections')
link() { arm-none-eabi-gcc -B"$LD_DIR" "${flags[@]}" "${libraries[@]}" "$@" -o prog 2> messages; same "$(./prog)" '7 17 5'; }
arm-none-eabi-gcc "${flags[@]}" -flto -c main.c stubs.c
link -flto main.o stubs.o
arm-none-eabi-gcc-ar rcs libstubs.a stubs.o
link -flto -flto-partition=max main.o -Wl,-u,_write libstubs.a

# With no driver, the IR goes to the GCC that made it, though another is for Arm too.
echo 'enum { A } e; void _start(void) { e++; }' > start.c
for compiler in arm-none-eabi-gcc:small arm-linux-gnueabihf-gcc:int; do
  "${compiler%:*}" -O2 -flto -c start.c
  weld start.o -o direct
  same "$(readelf -p .comment direct | grep -o 'GCC: .*')" "$(readelf -p .comment start.o | grep -o 'GCC: .*')"
  has "Tag_ABI_enum_size: ${compiler#*:}" readelf -A direct
done

# The link need not repeat the flags that the IR was compiled with.
arm-none-eabi-gcc -O2 -flto -c start.c -mcpu=cortex-m4 -mfloat-abi=hard -fno-short-enums \
  -fPIC -msingle-pic-base -mpic-register=r9 -mno-pic-data-is-text-relative
weld start.o -u e -o direct 2> messages
same "$(cat messages)" ''
has 'r9' code_of _start direct
has 'Tag_ABI_enum_size: int' readelf -A direct
has 'Tag_ABI_VFP_args: VFP' readelf -A direct

for lto in -flto -flto=thin; do
  "$CLANG" --target=armv4t-none-eabi -isystem /usr/include/newlib -fshort-enums "${flags[@]}" $lto -c main.c stubs.c
  link main.o stubs.o
done
