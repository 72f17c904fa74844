# A signal at any moment of a link with LTO leaves no compiler running and no partial output. Unless
# it is SIGKILL, it leaves no temporary file.
# Targets: x86_64
for n in $(seq 8); do
  seq 40 | sed "s/.*/int f${n}_&(int x) { while (x % 1&1) x = x * 3 + $n; return x; }/" > "$n.c"
done
# Whatever the link starts has this in its environment.
survivors() { grep -lsz "^WELD_TEST=$PWD\$" /proc/[0-9]*/environ || true; }
start() { WELD_TEST=$PWD TMPDIR=$PWD/tmp exec env --default-signal "$WELD" -shared ./*.o "$@" -o out/lib.so; }

RANDOM=1
mkdir tmp out
for mode in gcc llvm-thin; do
  use_lto $mode
  lto_cc -fPIC -c ./*.c
  for cache in --no-lto-cache --lto-cache=cache; do
    began=${EPOCHREALTIME/./}
    (start $cache)
    span=$((${EPOCHREALTIME/./} - began))
    mv out/lib.so expected
    for signal in INT TERM KILL INT TERM KILL; do
      rm -rf cache
      (start $cache) &
      sleep "$((span * RANDOM / 32768))e-6"
      kill -$signal $! || true
      wait $! || true
      for _ in $(seq 100); do if [ -n "$(survivors)" ]; then sleep 0.05; else break; fi; done
      same "$(survivors)" ''
      [ ! -e out/lib.so ] || cmp out/lib.so expected
      rm -f out/lib.so
      [ $signal = KILL ] || same "$(find tmp out -mindepth 1)" ''
      find tmp out -mindepth 1 -delete
    done
    # What the last one left in the cache does no harm.
    (start $cache)
    cmp out/lib.so expected
    rm -rf cache
  done
done
