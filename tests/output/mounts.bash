# Starts the test again in a mount namespace of its own, so that its mounts end with it.
if [ -z "${HAS_OWN_MOUNTS:-}" ]; then
  { [ "$(id -u)" = 0 ] && unshare -m true; } || skip 'mounting needs root'
  # shellcheck disable=SC2016
  HAS_OWN_MOUNTS=1 exec unshare -m bash -c 'source "$0"; exec 9>&2; BASH_XTRACEFD=9; set -x; source "$1"' \
    "${tests:?}/lib.sh" "${BASH_SOURCE[1]}"
fi

# `hold FILE` maps a file as the loader does, and keeps no descriptor.
gcc -xc - -o hold <<'EOF'
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
int main(int argc, char **argv) {
  int fd = open(argv[1], O_RDONLY);
  size_t size = lseek(fd, 0, SEEK_END);
  void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  puts("ready");
  fflush(stdout);
  getchar();
  return fwrite(data, 1, size, stdout) != size;
}
EOF
PATH=$PWD:$PATH

# start_holder COMMAND runs it in another mount namespace until it prints a line. It is to wait for
# a line in turn, and then print a file, which holder_sees FILE compares.
start_holder() {
  coproc unshare -m bash -ec "$1"
  holder=$COPROC_PID
  exec 7<&"${COPROC[0]}" 8>&"${COPROC[1]}"
  read -r _ <&7
}
holder_sees() {
  echo >&8
  cmp - "$1" <&7
  wait "$holder"
}
