# A working set causes no undefined symbol, and a real one is reported without a whole link.
# Targets: x86_64
# shellcheck disable=SC2119 # The flags of `link` and `is_exact` are optional.
# shellcheck source=tests/working_set/edit.bash
source "${tests:?}/working_set/edit.bash"

# write NAME TEXT makes NAME.o.
write() { echo "$2" > "$1.c" && lto_cc -fPIC -c "$1.c"; }
AT_START='__attribute__((constructor)) static void start(void)'

for mode in gcc llvm; do
  # This program links only because LTO finds that `wanted` is 0.
  start_afresh "$mode"
  make_program
  write maybe 'extern const int wanted; int absent(void); int maybe(void) { return wanted ? absent() : 0; }'
  write wanted "const int wanted = 0; int maybe(void); $AT_START { maybe(); }"
  lto_cc -c f*.c main.c
  link
  edit f1.c
  link
  same "$(working_set)" f1.o
  edit maybe.c
  link
  has 'none, since it would leave absent undefined' cat work
  is_exact

  # That file stays in the joint part, and edits to the others are cheap again.
  edit f1.c maybe.c
  link
  same "$(working_set)" f1.o
  edit f1.c
  link
  joint_was_cached

  # A link that fails changes nothing.
  cp wanted.o saved
  write wanted "const int wanted = 1; int maybe(void); $AT_START { maybe(); }"
  refused 'undefined.*absent' link
  mv saved wanted.o
  link
  lacks 'ran here' cat work
  same "$(working_set)" f1.o

  # A library may have undefined symbols, but no hidden ones.
  start_afresh "$mode"
  write dead '#pragma GCC visibility push(hidden)
    int gone(void); int dead(void) { return gone(); }'
  write one '__attribute__((visibility("hidden"))) int dead(void), one(void); int one(void) { return dead(); }'
  write two 'int two(void) { return 2; }'
  link -shared
  edit dead.c
  link -shared
  has 'none, since it would leave gone undefined' cat work

  # Mistakes in the set: a new call, and a function that is renamed before its callers.
  start_afresh "$mode"
  make_program
  write caller 'int old(void); int caller(void) { return old(); }'
  write unused 'int caller(void); int unused(void) { return caller(); }'
  write own 'int old(void) { return 1; }'
  lto_cc -c f*.c main.c
  link
  edit own.c
  link
  write own "int old(void) { return 1; } int typo(void); $AT_START { typo(); }"
  refused 'undefined.*typo' link
  joint_was_cached
  # A function that nothing calls is dropped, as in an exact link.
  write own 'int old(void) { return 1; } int planned(void); int draft(void) { return planned(); }'
  link
  joint_was_cached
  write own 'int new(void) { return 1; }'
  refused 'undefined.*old' link
  joint_was_cached
  # Its callers are dead code, so --gc-sections makes it link, as it does without LTO.
  link -Wl,--gc-sections
  same "$(working_set)" own.o
  exits 78 ./prog
done

for mode in gcc llvm; do
  # A call from a function that is dropped still extracts a member, whose constructor runs.
  for call in 'noisy(text)' 'strlen(text)'; do
    start_afresh "$mode"
    echo "extern int started; $AT_START { started = 1; }
      unsigned long ${call%(*}(const char *text) { return 0; }" | object member -fno-builtin
    archive own member.o
    rm member.o
    write dead "unsigned long noisy(const char *), strlen(const char *); int dead(char *text) { return $call; }"
    write main 'int started; int main(void) { return started; }'
    link libown.a
    edit dead.c
    link libown.a
    same "$(working_set)" dead.o
    exits 1 ./prog
  done

  # A library that only code generation brings in calls back.
  start_afresh "$mode"
  echo 'int back(void); __int128 __udivti3() { return back(); }' | library caller
  write main 'volatile unsigned __int128 a = 9, b = 3; int main(void) { return a / b; }'
  write back 'int back(void) { return 7; }'
  link -L. -Wl,--as-needed -lcaller
  edit back.c
  link -L. -Wl,--as-needed -lcaller
  exits 7 ./prog
done

# The IR does not list these calls, which must reach the set's functions all the same.
for mode in gcc llvm; do
  start_afresh "$mode"
  echo 'char *strrchr(const char *, int); int main(int n, char **words) {
    int got; __asm__ volatile("call by_assembly" : "=a"(got) : : "memory"); return got + *strrchr(*words, n); }' > main.c
  echo 'char *strrchr(const char *text, int letter) { static char two = 2; return &two; } int by_assembly(void) { return 40; }' > own.c
  echo 'int other;' > other.c
  lto_cc -c ./*.c
  link -static
  edit own.c
  link -static
  exits 42 ./prog
done

# Only assembly calls this inline function.
for mode in gcc llvm-thin; do
  start_afresh "$mode"
  echo 'extern "C" __attribute__((used)) inline int helper() { return 42; }' > helper.cc
  echo 'int main() { int got; asm volatile("call helper" : "=a"(got) : : "memory"); return got; }' > main.cc
  echo 'int other;' > other.cc
  lto_cc -c ./*.cc
  link
  edit helper.cc
  link
  exits 42 ./prog
done
