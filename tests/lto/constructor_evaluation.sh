# A constructor that the optimiser could run as it compiles still runs after an earlier file's.
# Targets: x86_64
echo 'extern int state, seen; __attribute__((constructor)) static void f(void) { seen = state; state = 5; }' > early.c
echo 'int state = 1, seen, step(int); __attribute__((constructor)) static void f(void) { state = step(state); }' > late.c
echo 'int step(int x) { return x * 2; }' > step.c
echo 'extern int state, seen; int main(void) { return state * 10 + seen; }' > main.c
gcc -c early.c -o native.o
for CLANG in "$CLANG" clang-22; do
  for mode in "${LTO_MODES[@]}"; do
    use_lto "$mode"
    lto_cc -g -c early.c late.c step.c main.c
    for first in early.o native.o 'native.o -Wl,--lto-cache=cache'; do
      # shellcheck disable=SC2086
      lto_cc main.o $first late.o step.o -Wl,--gc-sections -o prog
      exits 101 ./prog
      lacks ' step$' nm prog
    done
  done
done
