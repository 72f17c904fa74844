# Whichever part of GCC's IR is damaged, the error names the file.
echo 'int g; int f(int n) { return g += n; }' | object sound -O2 -g -flto -fPIC

# damaged SECTION OFFSET writes four bytes of 0x7f into that section of a copy, and links it.
damaged() {
  cp sound.o damaged.o
  printf '\177\177\177\177' | overwrite damaged.o "$1" "$2"
  cc -shared -O2 -flto damaged.o
}

refused 'error: damaged.o: its GCC IR symbol table is damaged' damaged .gnu.lto_.symtab 13
refused 'error: .*did not compile the IR of damaged.o' damaged .gnu.lto_.decls 0
refused 'error: .*did not compile partition 1 of damaged.o' damaged .gnu.lto_f 0
refused 'error: damaged.o:.*\.debug_info' damaged .rela?.gnu.debuglto_.debug_info 0
