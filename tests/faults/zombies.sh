# A large link leaves a process to free its memory only where that will be reaped.
# Targets: x86_64
# A sanitized build never leaves one.
if is_sanitized; then skip 'a sanitized weld leaves no process behind'; fi
unshare -rpf --mount-proc true || skip 'no PID namespace can be made here'
echo '.globl _start; _start: .fill 20000000' | assemble big
echo 'void absent(void); void _start(void) { absent(); }' | object bad -g

# This adopts orphans. It runs a command, and prints how many that has left.
gcc -xc - -o counter <<'EOF'
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (fork() == 0)
    return execv(argv[1], argv + 1);
  int status, worst = 0, orphans = -1;
  for (; waitpid(-1, &status, __WALL) > 0; orphans++)
    worst |= status;
  printf("%d orphans, status %d\n", orphans, worst >> 8 | worst & 127);
}
EOF
cp counter tini
contained() { unshare -rpf --mount-proc "$@"; }

has '^0 orphans, status 0' contained ./counter "$WELD" big.o
has '^1 orphans, status 0' contained ./tini "$WELD" big.o
has '^0 orphans, status 0' contained ./tini "$WELD" big.o --no-fork
has '^1 orphans, status 0' contained ./tini "$WELD" big.o --no-fork --fork
# Here /proc/1 is the init of the outer container.
has '^0 orphans, status 0' contained ./tini "$(command -v unshare)" -pf ./counter "$WELD" big.o
# The processes that find hints are waited for.
has '^0 orphans, status 1' ./counter "$WELD" bad.o
if [ "$(readlink /proc/self/ns/pid)" = 'pid:[4026531836]' ]; then
  has '^1 orphans, status 0' ./counter "$WELD" big.o
fi
