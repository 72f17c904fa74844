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
struct Box { int x; APART Box(int x) : x(x) {} APART static int same(int x) { return x; } };
int rest(int), (*address())(int);
EOF
  echo '#include "shared.h"
    int rest(int x) { return count() + times<2>(x) + times<3>(x) + Box(x).x; }' > rest.cc
  echo '#include "shared.h"
    int (*address())(int) { return Box::same; }' > tail.cc
}

set_main() {
  echo "#include \"shared.h\"
    int main(int n, char **) { int (*volatile own)(int) = $2; return $1; }" > main.cc
  lto_cc "${flags[@]}" -c main.cc
  link
}

flags=(-fvisibility-inlines-hidden -fno-exceptions)
for mode in "${modes[@]}"; do
  start_afresh "$mode"
  write_sources
  lto_cc "${flags[@]}" -c rest.cc tail.cc
  set_main 'rest(n)' 0
  set_main '(count(), rest(n)) + (own == address())' Box::same
  exits 9 ./prog
  for edit in 'times<2>(n):2' 'times<3>(n) + Box(n).x:4' 'n:1'; do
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
  lto_cc -fPIC -c ./*.cc
  link -shared -Wl,-z,defs
  echo 'int added() { return 1; }' >> first.cc
  lto_cc -fPIC -c first.cc
  link -shared -Wl,-z,defs
  same "$(working_set)" first.o
  has ' _Z5timesILi2EEii$' nm -D --defined-only prog
done
