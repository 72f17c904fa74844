# The comparison that `make distro` relies on sees each kind of difference, and invents none.
cat > lib.c <<'EOF'
#include <math.h>
int data = 1;
double root(double x) { return cbrt(x) + data; }
__attribute__((constructor)) static void first(void) { data++; }
EOF
echo '__attribute__((constructor)) static void second(void) {}' | object second -fPIC
echo 'extern int wanted; int *pointer = &wanted;' | object wants -fPIC
gcc -c -fPIC lib.c
echo 'V1 { global: root; };' > versions

differences() {
  PYTHONPATH=${tests:?}/distro python3 -B -c 'import facts, pathlib
print(*facts.differences(pathlib.Path("usual.so"), pathlib.Path("other.so")), sep="\n")'
}
# sees PATTERN ARGUMENT... links again with these arguments first.
sees() {
  cc -shared "${@:2}" lib.o second.o -lm -o other.so
  has "$1" differences
}
cc -shared lib.o second.o -lm -o usual.so
cc -shared lib.o second.o -lm -o other.so -Wl,--sort-section=alignment,--build-id=0x"$(printf %040d 1)"
same "$(differences)" ''

sees '^export root@@V1: none => FUNC GLOBAL DEFAULT' -Wl,--version-script=versions
sees '^import wanted: none => NOTYPE GLOBAL' wants.o
sees '^needed: .* => libresolv' -Wl,--no-as-needed -lresolv -Wl,--as-needed
sees '^tag SONAME: none => .*other' -Wl,-soname,other
sees '^tag FLAGS: none => BIND_NOW' -Wl,-z,now
sees '^segment GNU_STACK: RW .* => RWE' -Wl,-z,execstack
sees '^section .dynamic: DYNAMIC RELRO => DYNAMIC RW' -Wl,-z,norelro
sees '^note GNU NT_GNU_BUILD_ID: 20 bytes.* => 16 bytes' -Wl,--build-id=md5
sees '^symbol extra: none => NOTYPE GLOBAL ABS 0x7' -Wl,--defsym,extra=7
sees '^relocation to data: address => none' -Wl,-Bsymbolic
sees '^order of .init_array: .*first second => .*second first second' second.o
