# Whichever part of GCC's IR is damaged, the error names the file.
echo 'int g; int f(int n) { return g += n; }' | object sound -O2 -g -flto -fPIC

# damaged SECTION OFFSET writes four bytes of 0x7f into that section of a copy, and links it.
damaged() {
  local start
  start=$(readelf -SW sound.o | sed 's/^.*\] //' | awk -v name="^$1" '$1 ~ name { print $4; exit }')
  cp sound.o damaged.o
  printf '\177\177\177\177' | dd of=damaged.o bs=1 seek=$((0x$start + $2)) conv=notrunc status=none
  cc -shared -O2 -flto damaged.o
}

refused 'error: damaged.o: its GCC IR symbol table is damaged' damaged .gnu.lto_.symtab 13
refused 'error: .*did not compile the IR of damaged.o' damaged .gnu.lto_.decls 0
refused 'error: .*did not compile partition 1 of damaged.o' damaged .gnu.lto_f 0
refused 'error: damaged.o:.*\.debug_info' damaged .rela?.gnu.debuglto_.debug_info 0
