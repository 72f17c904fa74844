# A member that defines a built-in function is taken if the link without LTO would take it.
cat > own.c <<'SRC'
extern int taken;
__attribute__((constructor)) static void note(void) { taken += 1; }
__SIZE_TYPE__ strlen(const char *s) { __SIZE_TYPE__ n = 0; while (s[n]) n++; return n; }
void *memmove(void *to, const void *from, __SIZE_TYPE__ size) {
  char *t = to; const char *f = from;
  for (__SIZE_TYPE__ i = 0; i < size; i++) t < f ? (t[i] = f[i]) : (t[size - 1 - i] = f[size - 1 - i]);
  return to;
}
SRC
object own -fno-builtin -O0 < own.c
archive own own.o
echo 'int taken; int main(void) { return taken; }' > main.c
echo 'int dead(const char *s) { return __builtin_strlen(s); }' > length.c
echo 'void dead(char *s, int n) { __builtin_memmove(s, s + 1, n); }' > move.c
echo 'void dead(char *s) { __builtin_memmove(s, s + 1, 1); }' > expanded.c
echo '__attribute__((used)) int live(const char *s) { return __builtin_strlen(s); }' > live.c
for mode in gcc llvm llvm-thin; do
  use_lto $mode
  lto_cc -c main.c length.c move.c expanded.c live.c
  for caller in length move; do
    lto_cc main.o $caller.o libown.a -o prog
    exits 1 ./prog
  done
  lto_cc main.o expanded.o libown.a -o prog
  exits 0 ./prog
  # The C library meets a call that comes after the archive.
  lto_cc main.o libown.a live.o -o prog
  exits 0 ./prog
done

# The C library's own members are no reason to compile a file twice.
use_lto gcc
echo '#include <time.h>
void dead(char *s, struct tm *t) { strftime(s, 9, "%Y", t); }' > time.c
lto_cc -static main.c time.c -Wl,--perf -o prog > perf
same "$(count '^ +[0-9. ]+GCC: ' perf)" 1
