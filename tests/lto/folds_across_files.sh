# Calls and never-written variables fold across files, loose or in an archive, and what nothing
# else uses is gone.
echo 'int bonus = 2; int triple(int n) { return 3 * n; } int absent(void); int idle(void) { return absent(); }' > helper.c
echo 'extern int bonus; int triple(int); int main(void) { return triple(10) + bonus; }' > main.c
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -c main.c helper.c
  lto_archive helper helper.o
  rm -f thin.a
  llvm_ar rcST thin.a helper.o
  for helper in helper.o libhelper.a thin.a; do
    lto_cc main.o $helper -Wl,--gc-sections -o prog
    exits 32 ./prog
    has '.0x20,%eax|w0, #0x20|r0, #32|a0,32' code_of main prog
    lacks 'triple|bonus|idle' nm prog
  done
done
