# A RISC-V static PIE relocates itself and runs, with ifuncs, TLS and the global pointer. The test
# has its own start-up code, since older C libraries have none for this.
# Targets: riscv64
assemble start <<'EOF'
.globl _start
_start:
  .option push; .option norelax; lla gp, __global_pointer$; .option pop
  lla tp, block
  call start
  li a7, 93; ecall
.bss; .balign 16; block: .zero 64
EOF
object relocate -fPIE -O1 < "${tests:?}/relocs/self_relocate.c"
cat > run.c <<'EOF'
extern char __tdata_start[], __global_pointer$[];
extern int absent __attribute__((weak));
__thread int counters[2] = {3, 4};
int small = 5, *pointer = &small;
char *global_pointer = __global_pointer$;
static int six(void) { return 6; }
static void *resolve(void) { return pointer == &small ? six : 0; }
int chosen(void) __attribute__((ifunc("resolve")));
int (*function)(void) = chosen;
void *__tls_get_addr(long *index) { return (char *)__builtin_thread_pointer() + index[1] + 0x800; }
int run(void) {
  register char *gp __asm__("gp");
  for (unsigned i = 0; i < sizeof counters; i++) ((volatile char *)__builtin_thread_pointer())[i] = __tdata_start[i];
  __asm__ volatile("" : "=r"(gp) : : "memory");
  if (global_pointer != gp || function != chosen || &absent) return 1;
  return counters[1] + small + *pointer + chosen() + function();
}
EOF
for model in -fPIE -fPIC '-fPIC -ftls-model=initial-exec'; do
  read -ra flags <<< "$model"
  object run -O1 "${flags[@]}" < run.c
  for option in --relax --no-relax --pack-dyn-relocs=relr --gc-sections; do
    weld -static -pie --no-dynamic-linker -z text $option start.o relocate.o run.o -o prog
    exits 26 ./prog
  done
done
has 'Type: +DYN' readelf -h prog
lacks 'INTERP|NEEDED' readelf -ldW prog
