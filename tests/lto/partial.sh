# -r keeps every global of the IR, and never drops the machine code that is linked with it.
echo 'int one(void) { return 1; }' > one.c
echo 'int one(void); __attribute__((visibility("hidden"))) int two(void) { return 2 * one(); }' > two.c
echo 'int four(void) { return 4; }' | object four
echo 'int one(void), two(void), four(void); int main(void) { return one() + two() + four(); }' | object main
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -c one.c two.c
  weld -r one.o two.o four.o -o mixed.o
  lacks 'lto_' readelf -SW mixed.o
  gcc -fno-lto main.o mixed.o -o prog
  exits 7 ./prog
done

# Left to itself, GCC makes IR of IR.
use_lto gcc
lto_cc -c one.c two.c
lto_cc -r one.o two.o -o ir.o
has 'gnu.lto_' readelf -SW ir.o
lto_cc main.o ir.o four.o -o prog
exits 7 ./prog
lto_cc -r -flinker-output=nolto-rel one.o two.o -o code.o
lacks 'gnu.lto_' readelf -SW code.o
gcc -fno-lto main.o code.o four.o -o prog
exits 7 ./prog

ld.bfd -r one.o four.o -o joined.o
refused "joined.o: it joins GCC's IR to other machine code" lto_cc main.o joined.o two.o

# IR cannot record a renaming.
echo 'int __wrap_one(void) { return 10; }' | object wrapper
lto_cc -r two.o -Wl,--wrap=one -o wrapped.o
lto_cc main.o wrapped.o wrapper.o one.o four.o -o prog
exits 25 ./prog
