# The cache and a distributor give the bytes that the plugin alone gives.
# shellcheck source=tests/jobs/compare.bash
source "${tests:?}/jobs/compare.bash"
cat > main.c <<'EOF'
int scale(int);
extern int table[];
extern char **environ;
int main(int argc, char **argv) {
  for (int i = 0; i < 4; i++) table[i * argc] += scale(i);
  return scale(argc) + !environ;
}
EOF
cat > scale.c <<'EOF'
static volatile int factor = 3; // which ThinLTO must rename, since main.c imports its user
int table[40];
int scale(int n) { return n * factor; }
__asm__(".text; nop; .p2align 5; nop");
EOF
use_lto gcc
lto_cc -g -c main.c scale.c
unchanged lto_cc -g -flto-partition=1to1 main.o scale.o
has 'ran elsewhere' cat sent.work

use_lto llvm-thin
for flag in -fPIC -fPIE; do # the second reaches table without the GOT, but only if it knows to
  lto_cc -g $flag -c main.c scale.c
  unchanged lto_cc main.o scale.o -Wl,--lto-O1,-mllvm,-align-all-functions=6
  has 'main.o: ran here' cat cold.work
  has 'factor\.llvm\.' nm plain.prog
  exits 3 ./plain.prog
done

# The header's checksum is in the block of a function in one module, and outside any in the other.
echo 'typedef long Length;' > length.h
echo '#include "length.h"
int half(int n) { Length length = n; return length / 2; }' > half.c
echo '#include "length.h"
int half(int); Length total; int main(int argc, char **argv) { return total = half(argc); }' > whole.c
lto_cc -gdwarf-5 -c half.c whole.c
unchanged lto_cc whole.o half.o

# Clang would take this option and ignore it.
unchanged lto_cc main.o scale.o -Wl,-mllvm,-dwarf-version=3
has 'the plugin compiled every module, as Clang has no equivalent of -dwarf-version=3' cat cold.work
has 'LLVM: .*: cached' cat warm.work
has 'Version: +3' readelf --debug-dump=info plain.prog
