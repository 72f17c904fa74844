# A backtrace reaches the callers from every instruction of the PLT, on first calls and later ones.
# Arm's unwinder reads only .ARM.exidx, in which neither weld nor GNU ld describes the PLT.
# Targets: x86_64 i386 aarch64 riscv64
object main -fPIE -fasynchronous-unwind-tables -fomit-frame-pointer <<'EOF'
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#if defined __x86_64__ || defined __i386__
static const char trap[] = {0xf4};
#else
static const char trap[4];
#endif
enum { NOT_REACHED, COMPLETE, CUT_SHORT };
extern char __ehdr_start[];
static char *place, saved[sizeof trap];
static void *caller;

static void put(const char *code) {
  for (unsigned i = 0; i < sizeof trap; i++) place[i] = code[i];
  __builtin___clear_cache(place, place + sizeof trap);
}

static void on_trap(int signal) {
  void *frames[32];
  put(saved);
  for (int i = backtrace(frames, 32); i--;)
    if (frames[i] == caller) _exit(COMPLETE);
  _exit(CUT_SHORT);
}

static int chosen(void) { return 0; }
static void *choose(void) { return chosen; }
static int indirect(void) __attribute__((ifunc("choose")));

static void call_with_trap(int is_bound) {
  caller = __builtin_return_address(0);
  if (is_bound) getppid();
  for (unsigned i = 0; i < sizeof trap; i++) saved[i] = place[i];
  put(trap);
  getppid();
  indirect();
  put(saved);
  _exit(NOT_REACHED);
}

// Each argument is the offset of an instruction from the ELF header.
int main(int argc, char **argv) {
  int counts[3] = {0}, status;
  backtrace(&caller, 1);
  __builtin___clear_cache(saved, saved + 1);
  signal(SIGILL, on_trap), signal(SIGSEGV, on_trap);
  for (int i = 2; i < 2 * argc; i++) {
    place = __ehdr_start + atoi(argv[i / 2]);
    mprotect((void *)((long)place & -4096), 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
    if (!fork()) call_with_trap(i % 2);
    wait(&status);
    counts[WIFEXITED(status) ? WEXITSTATUS(status) : CUT_SHORT]++;
  }
  printf("%d complete, %d cut short\n", counts[COMPLETE], counts[CUT_SHORT]);
}
EOF

# Puts a trap on each instruction in turn. Those that the calls do not reach are not counted.
backtraces() {
  local base address offsets=()
  cc main.o -Wl,-z,lazy "$@" -o prog 2> warnings
  base=$(address_of __ehdr_start prog)
  for address in $(objdump -d --no-show-raw-insn -j .plt -j .plt.sec prog | sed -n 's/^ *\([0-9a-f]*\):.*/\1/p'); do
    offsets+=($((0x$address - base)))
  done
  ./prog "${offsets[@]}"
}

# The C library is not built for BTI or a signed PLT, so the emulated processor must lack both.
[ "$TARGET" != aarch64 ] || export QEMU_CPU=cortex-a53
kinds=(-pie -no-pie -static)
[ "$TARGET" != x86_64 ] || kinds+=('-Wl,-z,ibtplt')
[ "$TARGET" != aarch64 ] || kinds+=('-Wl,-z,pac-plt,-z,force-bti')
for kind in "${kinds[@]}"; do
  has '^[1-9][0-9]* complete, 0 cut short' backtraces "$kind"
done
has '^0 complete, [1-9]' backtraces -Wl,--no-ld-generated-unwind-info

# The program does not need the records, so a PLT that is out of their reach is no error.
[ "$TARGET" = x86_64 ] || exit 0
assemble far <<< '.cfi_startproc; ret; .cfi_endproc; .section .far,"ax"; call f'
cat > far.ld <<'EOF'
SECTIONS { .text 0x1000 : { *(.text) } .eh_frame_hdr : { *(.eh_frame_hdr) } .eh_frame : { *(.eh_frame) }
           .far 0x100000000 : { *(.far) } .plt : { *(.plt) } .got.plt : { *(.got.plt) } }
EOF
weld -shared --eh-frame-hdr -T far.ld far.o -o far.so
same "$(readelf -wf far.so | sed -n 's/.* FDE .*pc=//p' | count '^(.*)\.\.\1$')" 2
