# Identical code is folded, however it recurses, and nothing that differs is.
cat > a.c <<'EOF'
extern int one, two;
#define APART __attribute__((noinline))
APART int same_a(int n) { return n * 37 + one; }
APART int other_variable(int n) { return n * 37 + two; }
APART const char *text_a(void) { return "text"; }
APART const char *other_text(void) { return "next"; }
int odd_a(int);
APART int even_a(int n) { return n ? 3 * odd_a(n - 1) : 1; }
APART int odd_a(int n) { return n ? 5 * even_a(n - 1) : 0; }
APART int taken_a(int n) { return n * 91; }
APART int deep_a(int n) { return same_a(n) * 7; }
EOF
cat > b.c <<'EOF'
#include <stdio.h>
extern int one;
int same_a(int), other_variable(int), even_a(int), taken_a(int), deep_a(int), odd_b(int), odd_c(int);
const char *text_a(void), *other_text(void);
#define APART __attribute__((noinline))
APART int same_b(int n) { return n * 37 + one; }
APART const char *text_b(void) { return "text"; }
APART int even_b(int n) { return n ? 3 * odd_b(n - 1) : 1; }
APART int odd_b(int n) { return n ? 5 * even_b(n - 1) : 0; }
APART int even_c(int n) { return n ? 3 * odd_c(n - 1) : 1; }
APART int odd_c(int n) { return n ? 9 * even_c(n - 1) : 0; }
APART int taken_b(int n) { return n * 91; }
APART int deep_b(int n) { return other_variable(n) * 7; }
int (*volatile pointers[])(int) = {taken_a, taken_b};
int main(int n, char **argv) {
  printf("%d %d %d %d ", same_a(n), same_b(n), deep_a(n), deep_b(n));
  printf("%d %d %d %s %s %s\n", even_a(n + 1), even_b(n + 1), even_c(n + 1), text_a(), text_b(), other_text());
  return pointers[0] == pointers[1];
}
EOF
echo 'int one = 1, two = 2;' | object c
folded() { same "$(address_of "$1" prog)" "$(address_of "$2" prog)"; }
apart() { [ "$(address_of "$1" prog)" != "$(address_of "$2" prog)" ]; }
for compiler in cc llvm_cc; do
  $compiler -O1 -g -fPIC -fvisibility=hidden -ffunction-sections -c a.c b.c
  for mode in safe all; do
    $compiler a.o b.o c.o -Wl,--icf=$mode,--print-icf-sections,--emit-relocs -o prog > list
    exits "$([ $mode = all ] && echo 1 || echo 0)" ./prog > printed
    same "$(cat printed)" '38 38 266 273 15 15 27 text text next'
    for name in same text even odd; do folded ${name}_a ${name}_b; done
    apart same_a other_variable
    apart text_a other_text
    apart even_a even_c
    apart deep_a deep_b
    same "$(grep -A 1 'selected section a.o:(.text.same_a)' list | tail -n 1)" '  removing identical section b.o:(.text.same_b)'
  done
  $compiler a.o b.o c.o -Wl,--icf=all,--keep-unique=same_b -o prog
  apart same_a same_b
  cp prog three
  $compiler a.o b.o c.o -Wl,--icf=all,--keep-unique=same_b,--threads=1 -o prog
  cmp prog three
done

# What another module could compare or replace stays apart.
cc -O1 -shared -fPIC -ffunction-sections a.c b.c c.o -Wl,--icf=safe -o prog
apart same_a same_b
cc -O1 -shared -fPIC -ffunction-sections a.c b.c c.o -Wl,--icf=all -o prog
folded same_a same_b
apart even_a even_b
refused 'icf cannot be combined with -r' weld -r --icf=all a.o
