# -s and -S strip the program, and leave the separate debug file whole.
echo 'int main(void) { return 4; }' | object main -g
for option in -s -S; do
  cc main.o -Wl,$option,--separate-debug-file -o prog
  exits 4 ./prog
  well_formed prog
  lacks debug_info readelf -SW prog
  has '\.debug_info' readelf -SW prog.dbg
  has ' main$' nm prog.dbg
  has 'Line 1 of' gdb -batch -nx -ex 'info line main' prog
done
has '\.symtab' readelf -SW prog
cc main.o -Wl,-s,--separate-debug-file -o prog
lacks '\.(symtab|strtab)' readelf -SW prog
