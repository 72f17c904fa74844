# An inline function's static variable is one object even among libraries loaded apart.
for name in a b; do
  echo "inline int &counter() { static int n; return n; } extern \"C\" int bump() { return ++counter(); }" |
    cxx -shared -fPIC -xc++ - -Wl,-Bsymbolic-functions -o lib$name.so
done
has 'UNIQUE.*counter' readelf -W --dyn-syms liba.so
cc -xc - -o prog <<'EOF'
#include <dlfcn.h>
static int bump(const char *path) { return ((int (*)(void))dlsym(dlopen(path, RTLD_NOW), "bump"))(); }
int main(void) { bump("./liba.so"); return bump("./libb.so"); }
EOF
exits 2 ./prog

# An executable's copy of such a variable is an ordinary global, and the library uses it.
echo 'extern int _ZZ7countervE1n; int bump(void); int main(void) { bump(); return _ZZ7countervE1n; }' |
  cc -fno-pic -no-pie -xc - -xnone liba.so -o prog
has 'OBJECT +GLOBAL .*counter' readelf -W --dyn-syms prog
exits 1 ./prog
