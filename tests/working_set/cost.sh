# A later edit to a file compiles that file alone, even if it starts or stops using the rest.
# shellcheck disable=SC2119 # The flags of `link` and `is_exact` are optional.
# shellcheck source=tests/working_set/edit.bash
source "${tests:?}/working_set/edit.bash"
modes=("${LTO_MODES[@]}")
[ "$TARGET" = x86_64 ] || modes=(gcc llvm-thin)

set_main() {
  echo "int f1(int), small5(void), spare1(void), spare2(void); int main(void) { return $1; }" > main.c
  lto_cc -g -c main.c
  link
}

for mode in "${modes[@]}"; do
  start_afresh "$mode"
  make_program
  echo 'int f13(int n) { return n; } int spare1(void) { return 1; } int spare2(void) { return 2; }' > rest.c
  lto_cc -g -c f*.c rest.c
  set_main 'f1(0)'
  same "$(working_set)" ''
  has 'LTO working set: none, since the cache has no earlier link' cat work
  is_exact

  set_main 'f1(1)'
  exits 79 ./prog
  same "$(working_set)" main.o
  joint_was_compiled
  for edit in 'f1(2):80' 'f1(2) + small5() + 1:81' '7:7' 'f1(3):81'; do
    set_main "${edit%:*}"
    exits "${edit#*:}" ./prog
    joint_was_cached
    has 'main.o: ran here' cat work
  done
  link
  lacks 'ran here' cat work

  # Nothing else calls these two, so the first is a surprise. After it, all symbols stay visible.
  set_main 'spare1()'
  exits 1 ./prog
  set_main 'spare2()'
  exits 2 ./prog
  joint_was_cached

  # A new file joins the set.
  echo 'int spare1(void); int added(void) { return spare1() + 8; }' > added.c
  lto_cc -c added.c
  set_main '({ int added(void); added(); })'
  exits 9 ./prog
  same "$(working_set)" 'added.o main.o'
  joint_was_cached

  # A link without the option is exact, and leaves the set as it was.
  lto_cc ./*.o -o prog
  is_exact
  link -Wl,--report=report.json
  same "$(working_set)" 'added.o main.o'
  has '"working-set"' cat report.json
done
