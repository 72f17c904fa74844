# With -funified-lto, the link chooses between full LTO and ThinLTO.
# Targets: x86_64 aarch64
# shellcheck source=tests/jobs/compare.bash
source "${tests:?}/jobs/compare.bash"
use_new_clang
echo '__attribute__((noinline)) int helper(int x) { return x + 1; }' > helper.c
echo 'int helper(int); int main(int argc, char **argv) { return helper(argc); }' > main.c
link() { lto_cc main.o helper.o "$@"; }

for mode in llvm llvm-thin; do
  use_lto $mode
  lto_cc -funified-lto -c main.c helper.c
  unchanged link -Wl,--lto=full
  exits 2 ./warm.prog
  has ' t helper' nm warm.prog
  lacks helper.c readelf -sW warm.prog
  for choice in thin default; do
    unchanged link -Wl,--lto=full,--lto=$choice
    exits 2 ./warm.prog
    has helper.c readelf -sW warm.prog
    has 'helper.o: ran elsewhere' cat sent.work
  done
done
refused 'thin.*full.*default' link -Wl,--lto=fat
lto_cc -c helper.c
refused 'unified LTO compilation must use compatible bitcode' link -Wl,--lto=thin
