# A link with LTO can be suspended and resumed, and ended in whatever state its terminal is.
# Targets: x86_64
# shellcheck source=tests/faults/link.bash
source "${tests:?}/faults/link.bash"
for n in $(seq 12); do echo "int f$n(void) { return $n; }" > "$n.c"; done
use_lto llvm-thin
lto_cc -fPIC -c ./*.c
(start --no-lto-cache)
mv out/lib.so expected
printf '#!/bin/sh\necho $PPID > weld.pid\nexec sleep 100\n' > stall
chmod +x stall
mkfifo silence keys
trap 'jobs -p | xargs -r kill -KILL || true' EXIT

# In a group of its own, as a shell starts a job.
start_job() {
  set -m
  (start "$@") &
  job=$!
  set +m
}
resumes_to_its_end() { ! kill -CONT -- -$job; }

# Ctrl-Z and fg, again and again while compilers start.
start_job --lto-cache=cache
for _ in $(seq 2000); do
  kill -TSTP -- -$job || break
  kill -CONT -- -$job || break
  read -r -t 0.0003 <> silence || true
done
within 14 resumes_to_its_end
cmp out/lib.so expected
left_nothing_after TSTP

# One that catches a child as it leaves weld's group does not stop it for good.
printf '#!/bin/sh\nkill -TSTP $$\ntouch went-on\n' > caught
chmod +x caught
start_job --no-lto-cache --lto-distributor=./caught
within 14 test -e went-on
within 14 all_gone
wait $job
left_nothing_after TSTP

# While it is suspended, one process stays awake to end the rest if weld is killed.
only_guard_is_awake() { [ "$(ps -o stat=,comm= -p "$(processes | xargs)" | awk '!/^T/ { print $2 }')" = lto-guard ]; }
start_job --no-lto-cache --lto-distributor=./stall
within 14 test -s weld.pid
kill -TSTP -- -$job
within 14 only_guard_is_awake
kill -KILL $job
left_nothing_after KILL

# On a terminal the distributor is in weld's own group, and Ctrl-S blocks the line of progress.
exec 7<> keys
link="env WELD_TEST=$PWD TMPDIR=$PWD/tmp $WELD -shared *.o --no-lto-cache --lto-distributor=./stall -o out/lib.so"
for signal in TERM KILL; do
  rm -f weld.pid screen
  # The terminal stays open, or its hangup would end everything.
  TERM=xterm script -qc "$link; read -r line" /dev/null <&7 > screen &
  within 14 test -s weld.pid
  within 14 grep -q LTO: screen
  printf '\023' >&7
  sleep 0.2
  kill -$signal "$(cat weld.pid)"
  left_nothing_after $signal
  printf '\021\n' >&7
  wait $!
done
