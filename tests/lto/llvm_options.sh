# lld's options for LTO do what they do there.
echo 'int helper(int x) { return x + 1; }' > helper.c
echo 'int helper(int); int main(int argc, char **argv) { return helper(argc); }' > main.c
use_lto llvm
lto_cc -c helper.c main.c
lto_cc -Wl,--lto-O0 main.o helper.o -o prog
has "$CALLS.*helper" code_of main prog
lto_cc -Wl,--lto-O3,--lto-partitions=2,--save-temps,--opt-remarks-filename=remarks main.o helper.o -o prog
lacks 'helper' code_of main prog
has 'Inlined' cat remarks
has 'prog.*\.bc' ls
lto_cc -Wl,-mllvm,-inline-threshold=-20000 main.o helper.o -o prog
has "$CALLS.*helper" code_of main prog

use_lto llvm-thin
lto_cc -c helper.c main.c
lto_cc -Wl,--thinlto-jobs=1 main.o helper.o -o prog
exits 2 ./prog
lto_cc -Wl,--thinlto-index-only=list,--thinlto-emit-imports-files main.o helper.o -o never
[ ! -e never ]
same "$(xargs < list)" 'main.o helper.o'
has helper.o cat main.o.imports
for name in main helper; do
  "$CLANG" -O2 -xir -c $name.o -fthinlto-index=$name.o.thinlto.bc -o $name.native.o
done
cc main.native.o helper.native.o -o prog
exits 2 ./prog

rm ./*.thinlto.bc ./*.imports
for run in cold warm; do
  lto_cc -Wl,--thinlto-emit-index-files,--thinlto-emit-imports-files,--lto-cache=cache main.o helper.o -o $run
  exits 2 ./$run
  has helper.o cat main.o.imports
  "$CLANG" -O2 -xir -c main.o -fthinlto-index=main.o.thinlto.bc -o main.native.o
  lacks helper nm main.native.o
  rm main.o.thinlto.bc helper.o.thinlto.bc ./*.imports
done

echo 'int unused;' > unused.c
lto_cc -c unused.c
lto_cc -Wl,--thinlto-index-only main.o -Wl,--start-lib helper.o unused.o -Wl,--end-lib
[ -e unused.o.thinlto.bc ]
refused 'helper.o: it defines the wrapped symbol' lto_cc -Wl,--thinlto-index-only,--wrap=helper main.o helper.o
