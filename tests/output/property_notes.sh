# A protection is claimed only if every object has it, and a requirement if any has. With branch
# Targets: x86_64
# tracking on, the PLT has landing pads.
echo 'int f(void) { return 7; }' | library f
echo 'int f(void); int g(void) { return f() + 1; }' | object full -fPIC -fcf-protection=full
echo 'int h;' | object stack -fPIC -fcf-protection=return -mneeded -march=x86-64-v2
echo 'int i;' | object none -fPIC -fcf-protection=none

weld -shared full.o libf.so -o libg.so
has 'feature: IBT, SHSTK$' readelf -n libg.so
has GNU_PROPERTY readelf -lW libg.so
has endbr64 objdump -d -j .plt.sec libg.so
echo 'int g(void); int main(void) { return g(); }' | cc -xc - -L. -lg -o prog
exits 8 ./prog

weld -shared full.o stack.o -o out
has 'feature: SHSTK$' readelf -n out
weld -shared none.o full.o stack.o -o out
lacks 'feature: ' readelf -n out
has 'ISA needed:.*x86-64-v2' readelf -n out
