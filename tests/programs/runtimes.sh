# Programs that need a runtime library of the compiler's, or another C library.
# Targets: x86_64
echo 'int main(int argc, char **argv) { int *p = __builtin_malloc(4), n = p[argc]; __builtin_free(p); return n & 0; }' > overflow.c
echo 'int main(int argc, char **argv) { return 2147483647 + argc == 0; }' > undefined.c
echo 'int main(void) { int n = 0; _Pragma("omp parallel for reduction(+:n)") for (int i = 0; i < 10; i++) n += i; return n; }' > sum.c
unset ASAN_OPTIONS TSAN_OPTIONS
build() { ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=atexit_sleep_ms=0 "$@" -o prog && linked_by_weld prog; }
run() { setarch -R ./prog 2>&1 || true; }
for compiler in cc llvm_cc; do
  build $compiler -g -fsanitize=address overflow.c
  has 'heap-buffer-overflow.*overflow.c:1' run
  build $compiler -fsanitize=undefined undefined.c
  has 'signed integer overflow' run
  build $compiler -fsanitize=thread sum.c
  exits 45 setarch -R ./prog
  build $compiler -fopenmp sum.c
  exits 45 ./prog
done

build cc -pg sum.c
exits 45 ./prog
has 'Flat profile' gprof -b prog
gcc --coverage -c sum.c
build cc --coverage sum.o
exits 45 ./prog
has 'Lines executed:100' gcov sum.c
build llvm_cc -fprofile-instr-generate -Wl,--gc-sections sum.c
exits 45 ./prog
has 'Total functions: 1' "$("$CLANG" -print-prog-name=llvm-profdata)" show default.profraw

# With -B, musl-gcc takes that folder for GCC's own, where GCC 16 has libraries that every link needs.
for kind in -pie -static; do
  build musl-gcc -B"$LD_DIR" -L"$(dirname "$(gcc -print-libgcc-file-name)")" $kind sum.c
  exits 45 ./prog
done
