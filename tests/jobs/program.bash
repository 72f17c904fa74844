# A program of several files, for the tests of jobs. It exits with status 78.
make_program() {
  for i in $(seq 12); do
    cat > "f$i.c" <<EOF
int f$((i + 1))(int), small$((i % 12 + 1))(void);
static volatile int own = $i;
int small$i(void) { return own - $i; }
__attribute__((noinline)) int f$i(int n) { return f$((i + 1))(n + own + small$((i % 12 + 1))()); }
EOF
  done
  echo 'int f1(int); int f13(int n) { return n; } int main(void) { return f1(0); }' > main.c
}

# Each way to link it that has a job for each file.
# shellcheck disable=SC2034
DRIVERS=('cc -O2 -flto -flto-partition=1to1' 'llvm_cc -O2 -flto=thin')

# fates PATTERN counts the lines of --perf's list of work, in ./work, that match.
fates() { grep -v -e 'GCC: ' -e 'LLVM: ' work | count "$1"; }
