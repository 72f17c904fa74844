# A signal at a random moment of a link with LTO leaves no compiler running and no partial output.
# Unless it is SIGKILL, it leaves no temporary file.
# Targets: x86_64
# shellcheck source=tests/faults/link.bash
source "${tests:?}/faults/link.bash"
for n in $(seq 8); do
  seq 40 | sed "s/.*/int f${n}_&(int x) { while (x % 1&1) x = x * 3 + $n; return x; }/" > "$n.c"
done

RANDOM=1 interrupted=0
for mode in gcc llvm-thin; do
  use_lto $mode
  lto_cc -fPIC -c ./*.c
  for cache in --no-lto-cache --lto-cache=cache; do
    began=${EPOCHREALTIME/./}
    (start $cache)
    span=$((${EPOCHREALTIME/./} - began))
    mv out/lib.so expected
    for signal in INT TERM KILL INT TERM KILL HUP; do
      rm -rf cache
      (start $cache) &
      sleep "$((span * RANDOM / 32768))e-6"
      kill -$signal $! || true
      wait $! || { same $? $((128 + $(kill -l $signal))); interrupted=$((interrupted + 1)); }
      left_nothing_after $signal
    done
    # What the last one left in the cache does no harm.
    (start $cache)
    cmp out/lib.so expected
    rm -rf cache
  done
done
[ $interrupted -gt 0 ] || skip 'every link ended before its signal came'
