# A strong definition beats weak ones, and the first weak one the others. A weak reference takes no
# archive member, and is null if nothing defines it.
for n in 1 2; do echo "__attribute__((weak)) int value = $n;" | object weak$n; done
echo 'int value = 3;' | object strong
echo 'int optional(void) { return 100; }' | object optional
archive optional optional.o
cat > main.c <<'EOF'
extern int value, optional(void) __attribute__((weak));
int (*volatile stored)(void) = optional;
int main(void) { return value + (optional ? optional() : 0) + (stored ? 10 : 0); }
EOF
for kind in "${KINDS[@]}"; do
  cc "$kind" main.c weak2.o weak1.o liboptional.a -o prog
  exits 2 ./prog
  cc "$kind" main.c weak1.o strong.o weak2.o optional.o -o prog
  exits 113 ./prog
done
cc -fno-pie -no-pie main.c weak1.o -o prog
exits 1 ./prog

# The loader may still supply it.
cc main.c weak1.o -o prog
cc -shared optional.o -o liblate.so
exits 111 preloading ./liblate.so ./prog
