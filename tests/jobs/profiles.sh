# A link that reads a profile follows that profile when it changes, whatever the cache holds.
# Targets: x86_64
# shellcheck source=tests/jobs/compare.bash
source "${tests:?}/jobs/compare.bash"
cat > main.c <<'EOF'
int pick(int);
int main(int argc, char **argv) {
  for (int i = 0; i < 1000; i++) pick(argc);
}
EOF
cat > pick.c <<'EOF'
volatile int left, right;
__attribute__((noinline)) int pick(int n) {
  if (n > 1)
    left = right * n;
  else
    right = left + left + 7;
  return n;
}
EOF

# follows TRAIN FLAG... runs TRAIN to make each of two profiles, and links by each.
follows() {
  local arguments
  for arguments in '' more; do
    "$1" $arguments
    unchanged lto_cc main.o pick.o "${@:2}"
    ./plain.prog
    mv plain.prog "by$arguments"
  done
  exits 1 cmp -s by bymore
}

# The objects stay as they are, so only the link sees these profiles.
use_lto llvm-thin
sample() {
  local taken=(1 1000)
  [ $# = 0 ] || taken=(1000 1)
  printf 'pick:9000:1000\n 1: 1000\n 2: %d\n 4: %d\n 5: 1000\n' "${taken[@]}" > samples
}
echo 'main:1:1' > samples
lto_cc -gline-tables-only -fprofile-sample-use=samples -c main.c pick.c
follows sample -fprofile-sample-use=samples
has 'pick.o: ran here, since the options changed' cat cold.work

count_in_context() {
  LLVM_PROFILE_FILE=raw ./counting "$@"
  "$("$CLANG" -print-prog-name=llvm-profdata)" merge raw -o counts
}
lto_cc -fcs-profile-generate -c main.c pick.c
unchanged lto_cc -fcs-profile-generate main.o pick.o
mv warm.prog counting
lto_cc -c main.c pick.c
follows count_in_context -fprofile-use=counts

# GCC reads its counts when it compiles.
use_lto gcc
count_arcs() {
  rm -f ./*.gcda
  ./counting "$@"
  lto_cc -fprofile-use -c main.c pick.c
}
lto_cc -fprofile-generate -c main.c pick.c
lto_cc -fprofile-generate main.o pick.o -Wl,--lto-cache=cache -o counting
follows count_arcs -fprofile-use -flto-partition=1to1
