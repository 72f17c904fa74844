# What the kernel and the loader need to find, before any of the program's code has run.

# An object's own .interp makes a library runnable.
echo 'int main(void) { return 0; }' | cc -xc - -o prog
loader=$(readelf -lW prog | sed -n 's/.*interpreter: \(.*\)\]/\1/p')
echo "const char loader[] __attribute__((section(\".interp\"), visibility(\"hidden\"))) = \"$loader\";" | object interp -fPIC
printf '.globl begin\nbegin: %s\n' "$(exit_code 9)" | assemble begin
cc -shared interp.o begin.o -Wl,-e,begin,--gc-sections -o libself.so
exits 9 ./libself.so
weld -e begin interp.o begin.o -o static
has "interpreter: $loader" readelf -lW static

# A program's ifunc can be bound for a library, which is relocated before the program is.
object pick -fPIC <<'EOF'
static int best(void) { return 8; }
static void *choose(void) { return best; }
int pick(void) __attribute__((ifunc("choose")));
EOF
echo 'int pick(void); int (*held)(void) = pick; int ask(int (*f)(void)) { return pick() + (f == held); }' | library ask -Wl,-z,now
echo 'int ask(int (*)(void)), pick(void); int main(void) { return ask(pick) + pick(); }' | object main -fPIC
echo 'int ask(int (*)(void)); int main(void) { return ask(0) + 9; }' | object idle -fPIC
for kind in -pie -no-pie; do
  for user in main.o idle.o; do
    cc $kind $user pick.o -L. -lask -o prog
    exits 17 ./prog
  done
done

# A library's own resolver runs only when all that it reads or calls has been relocated.
cat > resolver.c <<'EOF'
static int best(void) { return 8; }
int pick(void) __attribute__((ifunc("choose")));
int ask(void) { return USE; }
extern int level, (*probe)(void);
int detect(void);
static void *choose(void) { return NEED ? best : 0; }
EOF
echo 'int level = 3; int detect(void) { return 1; } int (*probe)(void) = detect;' | object level -fPIC
echo 'int ask(void); int main(void) { return ask(); }' | object main
cc -shared -fPIC resolver.c level.o -DUSE='({ int (*volatile f)(void) = pick; f(); })' -DNEED='level && probe()' -o libask.so
cc main.o -L. -lask -o prog
exits 8 ./prog
cc -shared -fPIC resolver.c level.o -DUSE='pick()' -DNEED='detect()' -Wl,-z,now -o libask.so
exits 8 ./prog

# The loader refuses RELR without its version, even if the C library that was linked against lacks it.
mkdir old
echo 'GLIBC_2.0 { global: stub; };' > stub.map
echo 'int stub(void) { return 0; }' | cc -shared -fPIC -nostdlib -xc - -Wl,-soname,libc.so.6,--version-script=stub.map -o old/libc.so.6
echo 'int stub(void); static int n; int *volatile p = &n; int f(void) { return stub(); }' | object packed -fPIC
weld -shared -z pack-relative-relocs packed.o old/libc.so.6 -o libpacked.so
has GLIBC_ABI_DT_RELR readelf -V libpacked.so
weld -shared packed.o old/libc.so.6 -o libpacked.so
lacks GLIBC_ABI_DT_RELR readelf -V libpacked.so

# A kernel has no loader, and may still export symbols.
weld -e begin --no-dynamic-linker -E begin.o -o kernel
has ' begin$' readelf --dyn-syms -W kernel

# A script that discards the dynamic relocations leaves no tag that points to them.
echo 'SECTIONS { /DISCARD/ : { *(.rel.dyn .rela.dyn) } } INSERT AFTER .text;' > discard.ld
weld -shared packed.o -T discard.ld -o libbare.so
lacks '\((RELA?|RELA?COUNT)\)' readelf -d libbare.so
