# How the working set is turned on, and that nothing can go wrong with its history but lost time.
# Targets: x86_64
# shellcheck disable=SC2119 # The flags of `link` and `is_exact` are optional.
# shellcheck source=tests/working_set/edit.bash
source "${tests:?}/working_set/edit.bash"
use_lto gcc
make_program
lto_cc -c ./*.c
export HOME=$PWD/home
unset XDG_CACHE_HOME

# The variable turns the cache on too.
by_variable() { WELD_LTO_CACHE='' WELD_LTO_WORKING_SET=$1 lto_cc ./*.o "${@:2}" -o prog; }
by_variable 1
edit f1.c
by_variable $'1\r'
same "$(working_set)" f1.o
[ -d home/.cache/weld/weld-lto-1 ]
for value in 0 ''; do
  by_variable "$value"
  same "$(working_set)" ''
done
for option in --no-lto-working-set --no-lto-cache --reproduce=saved.tar; do
  by_variable 1 -Wl,$option
  same "$(working_set)" ''
done
refused "WELD_LTO_WORKING_SET must be 0 or 1, not 'maybe'" by_variable maybe

# Each output has its own.
link
edit f2.c
link
lto_cc ./*.o -Wl,--lto-working-set -o other
lacks 'working set' readelf -p .comment other
link
same "$(working_set)" f2.o

weld --lto-cache-clear
[ ! -e cache/weld-lto-1 ]
link
is_exact

for damage in 'truncate -s 40' 'shred -n 1 -x' rm; do
  edit f3.c
  link
  same "$(working_set)" f3.o
  for file in cache/*/*; do $damage "$file"; done
  edit f3.c
  link
  is_exact
done

# Links of one output, at the same time or killed part of the way.
for delay in 0.01 0.03 0.1 0.2; do
  edit f4.c "f$((5 + edits % 2)).c"
  timeout -s KILL $delay gcc -B"$LD_DIR" -O2 -flto ./*.o -Wl,--lto-working-set -o prog 2> /dev/null &
  killed=$!
  lto_cc ./*.o -Wl,--lto-working-set -o prog &
  other=$!
  link
  wait $other
  wait $killed || true
  link
  exits 78 ./prog
done
