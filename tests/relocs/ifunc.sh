# An ifunc can be called, and has one address, from every kind of code and output.
cat > ifunc.c <<'EOF'
static int real(void) { return 7; }
static void *choose(void) { return real; }
int chosen(void) __attribute__((ifunc("choose")));
static int own(void) __attribute__((ifunc("choose")));
void *seen_inside(void) { return own() == 7 ? chosen : 0; }
EOF
cat > main.c <<'EOF'
int chosen(void);
void *seen_inside(void);
int (*volatile stored)(void) = chosen;
int main(void) { return chosen() + stored() + (stored == chosen) + (seen_inside() == chosen); }
EOF
gcc -fPIC -c ifunc.c
for flags in "${KINDS[@]}" '-fno-pie -no-pie' '-fno-pie -static' '-fno-plt -Wl,-z,now'; do
  read -ra flags <<< "$flags"
  cc "${flags[@]}" main.c ifunc.o -o prog
  exits 16 ./prog
done
for binding in -Bno-symbolic -Bsymbolic; do
  cc -shared ifunc.o -Wl,$binding -o libx.so
  cc main.c -L. -lx -o prog
  exits 16 ./prog
done
