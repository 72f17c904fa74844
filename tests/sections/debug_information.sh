# gdb sees lines, variables and macros, and dropped code does not shadow live code.
cat > common.h <<'EOF'
#include <errno.h>
#define LIMIT 99
inline int twice(int n) { return 2 * n; }
EOF
cat > main.cc <<'EOF'
#include "common.h"
int work(int);
int dropped() { return twice(1); }
int main() { return work(twice(10)) - 41; }
EOF
cat > work.cc <<'EOF'
#include "common.h"
thread_local int bonus = 1;
int work(int amount) {
  return twice(amount) + bonus;
}
EOF
for version in 4 5; do
  cxx -g3 -gdwarf-$version -ffunction-sections main.cc work.cc -Wl,--gc-sections -o prog
  debug prog 'break work' backtrace 'print LIMIT + EDOM' 'print bonus' 'break twice' > session
  has '#0 +work \(amount=20\) at work.cc:4' cat session
  has '#1 .* in main \(\) at main.cc:4' cat session
  has '^.1 = 132$' cat session
  if [ -n "${EMULATOR:-}" ]; then skip_part 'QEMU does not show thread-local variables'; else has '^.2 = 1$' cat session; fi
  has 'Breakpoint 2 at .*common.h, line 3' cat session
done
