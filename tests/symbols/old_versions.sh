# The spellings of a version that are not a default one, and how they meet other definitions.
echo 'V1 {}; V2 { global: open_it; } V1;' > lib.map

# `f@` serves the programs that were linked before there were versions, and no new one.
echo 'int open_it(void) { return 1; }' | library fuse
echo 'int open_it(void); int main(void) { return open_it(); }' | object main
cc main.o -L. -lfuse -o old
echo 'int legacy(void) { return 1; } asm(".symver legacy, open_it@");' | object legacy -fPIC
echo 'int modern(void) { return 2; } asm(".symver modern, open_it@@V2");' | object modern -fPIC
cc -shared legacy.o modern.o -Wl,--version-script=lib.map -o libfuse.so
cc main.o -L. -lfuse -o new
exits 1 ./old
exits 2 ./new
cc -r legacy.o modern.o -o both.o
archive both both.o
cc main.o libboth.a -o new
exits 2 ./new
cc -shared legacy.o -Wl,--version-script=lib.map -o libfuse.so
exits 1 ./old
refused 'undefined symbol: open_it' cc main.o -L. -lfuse -o new

# `f@V` and `f@@V` are one symbol.
echo 'int other(void) { return 3; } asm(".symver other, open_it@V2");' | object other -fPIC
refused 'duplicate symbol: open_it' cc -shared modern.o other.o -Wl,--version-script=lib.map -o libfuse.so
refused 'duplicate symbol: open_it' cc -shared other.o modern.o -Wl,--version-script=lib.map -o libfuse.so
objcopy --weaken modern.o weak_modern.o
objcopy --weaken other.o weak_other.o
for row in 'weak_modern.o other.o 3' 'weak_other.o modern.o 2'; do
  read -r weak strong expected <<< "$row"
  cc -shared "$weak" "$strong" -Wl,--version-script=lib.map -o libfuse.so
  same "$(exports libfuse.so | grep -o 'open_it[^ ]*')" open_it@@V2
  cc main.o -L. -lfuse -o new
  exits "$expected" ./new
done

# A program's `f@OLD` is its own, and leaves a library's `f` alone.
echo 'int which(void) { return 2; } int ask(void) { return which(); }' | library which
echo 'int which(void) { return 1; } asm(".symver which, which@OLD");' | object compat
echo 'int ask(void), which(void); int main(void) { return 10 * which() + ask(); }' | object main
cc main.o compat.o -L. -lwhich -o prog
exits 12 ./prog
echo 'int which(void); int ask(void) { return which(); }' | library which
refused 'undefined symbol: which' cc main.o compat.o -L. -lwhich -o prog

# An empty list is what a failed generator leaves.
echo '/* nothing */' > empty.map
refused 'empty.map: the version script is empty' cc -shared modern.o -Wl,--version-script=empty.map
refused 'empty.map: the dynamic list is empty' cc main.o compat.o -Wl,--dynamic-list=empty.map
