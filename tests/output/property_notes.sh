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

# Reports name the objects that lack a feature, unless an option claims it for them.
refused 'none.o: .* LAM_U48$' weld -shared none.o -z lam-report=error
has 'none.o: .* LAM_U57$' cat errors
refused 'none.o: .* LAM_U57$' weld -shared none.o -z lam-u57-report=error
weld -shared none.o -z lam-u48 -z lam-report=error -o out
weld -shared stack.o -z ibt -z cet-report=error -o out

echo 'int j(float x) { return x; }' | object levels -fPIC -mneeded -march=x86-64-v2 -Wa,-mx86-used-note=yes
same "$(weld -shared levels.o -z isa-level-report=all -o out 2>&1)" \
  'levels.o: x86 ISA needed: x86-64-baseline, x86-64-v2
levels.o: x86 ISA used: x86-64-baseline'
same "$(weld -shared levels.o -z isa-level-report=used -o out 2>&1)" 'levels.o: x86 ISA used: x86-64-baseline'

# GNU_PROPERTY_MEMORY_SEAL is 3 and has no data. Only the option sets it, and an input cannot.
words_of_note() { objcopy -O binary -j .note.gnu.property "$1" note && od -An -tx4 -j16 note | xargs; }
weld -shared full.o -z memory-seal -o out
same "$(words_of_note out)" '00000003 00000000 c0000002 00000004 00000003 00000000'
weld -r full.o -z memory-seal -o sealed.o
weld -shared sealed.o -z memory-seal -z nomemory-seal -o out
same "$(words_of_note out)" 'c0000002 00000004 00000003 00000000'
