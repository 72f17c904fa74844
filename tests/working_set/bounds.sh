# The set is bounded, and the link goes back to being exact by itself.
# Targets: x86_64
# shellcheck source=tests/working_set/edit.bash
source "${tests:?}/working_set/edit.bash"

# A clock that is a day ahead if there is a file called tomorrow.
gcc -shared -fPIC -xc - -o .later.so <<'EOF'
#include <sys/time.h>
#include <unistd.h>
time_t time(time_t *result) {
  struct timeval now;
  gettimeofday(&now, 0);
  now.tv_sec += access("tomorrow", F_OK) ? 0 : 25 * 60 * 60;
  return result ? *result = now.tv_sec : now.tv_sec;
}
EOF

for mode in gcc llvm-thin; do
  start_afresh "$mode"
  make_program
  lto_cc -c ./*.c
  link

  # The fifth file displaces the one that was edited longest ago.
  for file in f1 f2 f3 f4 f1 f5; do
    edit $file.c
    link
  done
  same "$(working_set)" 'f1.o f3.o f4.o f5.o'
  edit f1.c f3.c f4.c f5.c
  link
  joint_was_cached

  edit f[5-9].c
  link
  has 'none, since much of the program has changed' cat work
  is_exact

  # An idle file stays for as long as the joint part comes from the cache.
  edit f1.c f2.c f3.c
  link
  for _ in $(seq 16); do
    edit f2.c
    link
  done
  same "$(working_set)" 'f1.o f2.o f3.o'
  edit f4.c
  link
  same "$(working_set)" 'f2.o f4.o'
  exits 78 ./prog

  # Time makes a file idle too, and a change of options is another chance to drop it.
  export LD_PRELOAD=$PWD/.later.so
  link
  touch tomorrow
  link
  same "$(working_set)" 'f2.o f4.o'
  link -O1
  has 'none, since no file has been edited lately' cat work
  is_exact -O1
  unset LD_PRELOAD
done
