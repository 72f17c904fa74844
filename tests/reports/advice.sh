# The report advises only what could help.
echo 'int part(int); int main(int n, char **argv) { return part(n) - 2; }' > main.c
echo 'int part(int n) { return 2 * n; }' > part.c
echo '__attribute__((weak)) int part(int n) { return 2 * n; }' > weak.c
report() { lto_cc "$@" -Wl,--report=-; }

for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  for level in -O0 -O2; do
    lto_cc -O0 -c main.c part.c
    report $level main.o part.o > report.txt
    has '1\. Some functions were compiled without optimisation \(2\)' cat report.txt
    has 'Compile and link with -O2' cat report.txt
    lacks 'not inlined' cat report.txt
  done
  lto_cc -c main.c part.c
  has '^  Nothing' report main.o part.o
done

use_lto llvm-thin
lto_cc -c main.c weak.c
has 'Do not make the function weak' report main.o weak.o
lacks 'import' report main.o weak.o

cc -O2 -flto -ffat-lto-objects -c part.c
has 'part.o has IR that the link did not use' report main.o part.o
cc -c main.c
has '^part.o has IR that the link did not use' cc -fno-lto main.o part.o -Wl,--report=-
cc -c part.c
has '^No input had IR' cc main.o part.o -Wl,--report=-
