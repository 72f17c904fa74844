# A file in the set gains and loses inline functions freely, yet shares whatever must be unique.
# shellcheck source=tests/working_set/edit.bash
source "${tests:?}/working_set/edit.bash"
modes=("${LTO_MODES[@]}")
[ "$TARGET" = x86_64 ] || modes=(gcc llvm-thin)

write_sources() {
  cat > shared.h <<'EOF'
#define APART __attribute__((noinline))
APART inline int count() { static int calls; return ++calls; }
template <int N> APART int times(int x) { return N * x; }
inline int *table() { static int cells[2] = {3, 4}; return cells; }
struct Shape { APART virtual int sides() { return 5; } };
int sides(Shape *), *cells();
struct Box { int x; APART Box(int x) : x(x) {} APART static int same(int x) { return x; } };
int rest(int), (*address())(int);
EOF
  echo '#include "shared.h"
    int rest(int x) { return count() + times<2>(x) + times<3>(x) + Box(x).x + !cells() + !sides(0); }' > rest.cc
  echo '#include "shared.h"
    int (*address())(int) { return Box::same; }
    int *cells() { return table(); }
    APART int sides(Shape *shape) { Shape own; return shape ? shape->sides() : sides(&own); }' > tail.cc
}

set_main() {
  echo "#include \"shared.h\"
    int main(int n, char **) { int (*volatile own)(int) = $2; return $1; }" > main.cc
  lto_cc "${flags[@]}" -c main.cc
  link
}

flags=(-fvisibility-inlines-hidden -fno-exceptions -fno-rtti)
for mode in "${modes[@]}"; do
  start_afresh "$mode"
  write_sources
  lto_cc "${flags[@]}" -c rest.cc tail.cc
  set_main 'rest(n)' 0
  set_main '(count(), rest(n)) + (own == address())' Box::same
  exits 9 ./prog
  for edit in 'times<2>(n):2' 'times<3>(n) + Box(n).x:4' \
    '(table() == cells()):1' '({ Shape own; sides(&own); }):5' 'n:1'; do
    set_main "(count(), rest(n)) + (own == address()) + ${edit%:*}" Box::same
    exits $((9 + ${edit#*:})) ./prog
    same "$(working_set)" main.o
    # On RISC-V, GCC calls a weak function by loading its address.
    [ "$TARGET:$mode" = riscv64:gcc ] || joint_was_cached
  done
done

# A library still exports its explicit instantiations, and another file can rely on an implicit one.
for mode in "${modes[@]}"; do
  start_afresh "$mode"
  write_sources
  echo '#include "shared.h"
    template int times<2>(int); int first(int x) { return times<2>(x) + times<5>(x); }' > first.cc
  echo 'template <int N> int times(int); int last(int x) { return times<5>(x); }' > last.cc
  lto_cc "${flags[@]}" -fPIC -c ./*.cc
  link -shared -Wl,-z,defs
  echo 'int added() { return 1; }' >> first.cc
  lto_cc "${flags[@]}" -fPIC -c first.cc
  link -shared -Wl,-z,defs
  same "$(working_set)" first.o
  has ' _Z5timesILi2EEii$' nm -D --defined-only prog
done

# Copies that are not alike, or that cannot be mixed. Each file in turn joins the set.
for mode in "${modes[@]}"; do
  start_afresh "$mode"
  cat > shared.h <<'EOF'
#define APART __attribute__((noinline))
template <class T> APART int special() { volatile int one = 1; return one; }
extern volatile int step;
struct Machine {
  APART virtual int run(const char *at, int value) {
    static void *const labels[] = {&&add, &&end};
    goto *labels[*at++ - '0'];
  add:
    value += step;
    goto *labels[*at++ - '0'];
  end:
    return value;
  }
};
inline thread_local int own = step;
EOF
  echo 'int other(); int main() { return special<int>() + Machine().run("001", other()) + own; }' > main.cc
  echo 'int other() { return Machine().run("01", own); }' > other.cc
  echo 'int spare() { return Machine().run("1", own); }' > spare.cc
  echo 'template <> int special<int>() { return 30; } volatile int step = 2;' > special.cc
  compile() { lto_cc -std=c++17 -include shared.h -fno-exceptions -fno-rtti -c "$@"; }
  compile ./*.cc
  link
  for file in main other; do
    echo "int edited_$file;" >> $file.cc
    compile $file.cc
    link -Wl,--report=report.txt
    exits 40 ./prog
    lacks 'had to be compiled by themselves' cat report.txt
  done
  same "$(working_set)" 'main.o other.o'
done

# Tables that the program walks have one entry for each COMDAT, however many files are in the set.
for mode in "${modes[@]}"; do
  start_afresh "$mode"
  cat > shared.h <<'EOF'
inline char entry __attribute__((section("entries"), used)) = 1;
__attribute__((noinline)) inline void mark() { asm volatile(".pushsection marks, \"a?\"; .byte 1; .popsection"); }
extern "C" char __start_entries[], __stop_entries[], __start_marks[], __stop_marks[];
EOF
  echo 'int main() { mark(); return 10 * (__stop_entries - __start_entries) + (__stop_marks - __start_marks); }' > main.cc
  echo 'void other() { mark(); } void (*volatile keep)() __attribute__((used)) = other;' > other.cc
  echo 'int spare;' > spare.cc
  lto_cc -std=c++17 -include shared.h -c ./*.cc
  link
  echo 'int edited;' >> other.cc
  lto_cc -std=c++17 -include shared.h -c other.cc
  link
  same "$(working_set)" other.o
  exits 11 ./prog
done

# A function's entry in an unwind table does not tie it to the joint part.
[ "$TARGET" = armhf ] || exit 0
start_afresh gcc
echo 'void act(); extern volatile int acts; struct Guard { ~Guard() { acts = acts + 1; } };
  template <int N> __attribute__((noinline)) void guarded() { Guard guard; for (int i = N; i--;) act(); }' > shared.h
echo 'volatile int acts; void act() { if (++acts > 9) throw 1; } void rest() { guarded<1>(); guarded<2>(); }' > rest.cc
echo 'int spare;' > spare.cc
lto_cc -include shared.h -c rest.cc spare.cc
for call in '' 'act()' 'guarded<2>()'; do
  echo "void rest(); int main() { try { for (;;) { $call; rest(); } } catch (int) { return 5 + !acts; } }" > main.cc
  lto_cc -include shared.h -c main.cc
  link -lstdc++
done
exits 5 ./prog
joint_was_cached
has 'guarded.*\.private\.' nm prog
