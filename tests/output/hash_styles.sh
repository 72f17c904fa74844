# The loader finds every symbol, and no other, through either hash table.
seq 3000 | sed 's/.*/int v& = &;/' | object many -fPIC
cat > main.c <<'EOF'
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  void *library = dlopen("./libmany.so", RTLD_NOW);
  for (int i = 1; i <= 6000; i++) {
    char name[16];
    sprintf(name, "v%d", i);
    int *found = dlsym(library, name);
    if (i <= 3000 ? !found || *found != i : found != 0) return 1;
  }
}
EOF
declare -A tables=([sysv]=HASH [gnu]=GNU_HASH [both]='HASH GNU_HASH')
for style in sysv gnu both; do
  cc -shared many.o -Wl,--hash-style=$style -o libmany.so
  cc main.c -Wl,--hash-style=$style -o prog
  ./prog
  same "$(readelf -d libmany.so | grep -oE '[A-Z_]*HASH' | xargs)" "${tables[$style]}"
done
weld -shared many.o --hash-style=none -o libmany.so
lacks HASH readelf -dSW libmany.so
has ' v3000$' readelf --dyn-syms -W libmany.so
