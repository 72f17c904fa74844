# Weak and common symbols resolve between IR and native code as they do without LTO.
cat > ir.c <<'EOF'
int one = 1;
__attribute__((weak)) int overridden(void) { return one; }
__attribute__((weak)) int first_wins(void) { return one + 1; }
__attribute__((weak)) int setting = 100;
char table[4096];
int native_view(void);
int main(int argc, char **argv) { table[4094 + argc] = 1; return overridden() + setting + first_wins() + native_view(); }
EOF
object native -fcommon <<'EOF'
int overridden(void) { return 10; }
__attribute__((weak)) int first_wins(void) { return 20; }
int setting = 0;
char table[16];
int native_view(void) { return first_wins() + table[0]; }
EOF
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -fcommon -c ir.c
  lto_cc ir.o native.o -o prog
  exits 14 ./prog
  lto_cc native.o ir.o -o prog
  exits 50 ./prog
  has '0*1000 B table' nm -S prog
done
