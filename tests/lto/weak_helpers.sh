# GCC's IR has only a weak reference to what its code will need from libgcc.
# Targets: x86_64 i386
echo 'int main(void) { return __builtin_cpu_supports("cmov") ? 5 : 6; }' > features.c
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc features.c -o prog
  exits 5 ./prog
done
