# A program keeps the version that it was linked against, and may ask for any by name.
echo 'V1 { f; local: *; };' > one
echo 'V1 { f; local: *; }; V2 { f; } V1;' > two
echo 'int f(void) { return 1; }' | library x -Wl,--version-script=one
echo 'int f(void); int main(void) { return f(); }' | object main
cc main.o -L. -lx -o old

object versions -fPIC <<'EOF'
__attribute__((symver("f@V1"))) int f1(void) { return 1; }
__attribute__((symver("f@@V2"))) int f2(void) { return 2; }
EOF
cc -shared versions.o -Wl,--version-script=two -o libx.so
same "$(exports libx.so)" "f@@V2 f@V1"
cc main.o -L. -lx -o new
exits 1 ./old
exits 2 ./new

for n in 1 2; do
  echo "int g(void); __asm__(\".symver g, f@V$n\"); int main(void) { return g(); }" | object asks
  cc asks.o -L. -Wl,--as-needed -lx -o prog
  exits $n ./prog
  has "f@V$n" readelf -W --dyn-syms prog
  archive versions versions.o
  cc asks.o libversions.a -o prog
  exits $n ./prog
done

# The default version can be named even when the program has taken the plain name.
echo 'int f(void) { return 9; }' | object own -fvisibility=hidden
cc asks.o own.o -L. -lx -o prog
exits 2 ./prog

refused 'versions.o: symbol f has version V2, which no version script defines' cc -shared versions.o -Wl,--version-script=one

# The older way to say it gives the old version's body the plain name.
object older -fPIC <<'EOF'
int f(void) { return 1; } __asm__(".symver f, f@V1");
int f2(void) { return 2; } __asm__(".symver f2, f@@V2");
EOF
cc -shared older.o -Wl,--version-script=two -o libx.so
same "$(exports libx.so)" "f@@V2 f@V1"
exits 1 ./old
exits 2 ./new
echo 'V1 { *; };' > all
echo 'int f(void); int caller(void) { return f(); }' | object caller -fPIC
echo 'int f(void) { return 1; } __asm__(".symver f, f@V1");' | library x caller.o -Wl,--version-script=all,-z,defs
same "$(exports libx.so)" "caller@@V1 f@V1"
