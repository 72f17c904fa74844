# Addresses that are compared stay apart, even if no relocation or list of Clang's tells of it.
cat > main.c <<'EOF'
void *current, *first(void), *second(void);
int main(void) { void *one = first(); return one == second(); }
EOF
cat > itself.c <<'EOF'
extern void *current;
__attribute__((noinline)) static void state(void) { current = (void *)state; }
void *NAME(void) { state(); return current; }
EOF
cat > neighbour.c <<'EOF'
static int callback(void) { return 1; }
void *NAME(void) { return (void *)callback; }
EOF
stays_apart() {
  for name in first second; do cc -O2 -c -DNAME=$name "$@" -o $name.o; done
  cc main.c first.o second.o -Wl,--icf=safe -o prog
  ./prog
}
stays_apart itself.c -ffunction-sections
stays_apart neighbour.c -fno-asynchronous-unwind-tables
[ "$TARGET" != aarch64 ] || stays_apart itself.c -ffunction-sections -mcmodel=tiny

# Clang speaks only for the object that it has made.
echo 'const int a = 1, b = 1, c = 1, d = 1;' > constants.c
echo 'extern const int a, b; const int *volatile p = &a, *volatile q = &b; int main(void) { return p == q; }' > compare.c
llvm_cc -O2 -fdata-sections -c constants.c
for compiler in cc llvm_cc; do
  $compiler -O2 -c compare.c
  [ $compiler = cc ] || objcopy -R .llvm_addrsig compare.o
  for mode in safe all; do
    cc compare.o constants.o -Wl,--icf=$mode -o prog
    ./prog
    same "$(address_of c prog)" "$(address_of d prog)"
  done
done
