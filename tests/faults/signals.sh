# A signal at any moment of a link with LTO leaves no compiler running and no partial output. Unless
# it is SIGKILL, it leaves no temporary file, and make gets its tokens back.
# Targets: x86_64
for n in $(seq 8); do
  seq 40 | sed "s/.*/int f${n}_&(int x) { while (x % 1&1) x = x * 3 + $n; return x; }/" > "$n.c"
done
# Whatever the link starts has this in its environment.
survivors() { grep -lsz "^WELD_TEST=$PWD\$" /proc/[0-9]*/environ || true; }
settings=()
start() {
  WELD_TEST=$PWD TMPDIR=$PWD/tmp exec env --default-signal "${settings[@]}" "$WELD" -shared ./*.o "$@" -o out/lib.so
}
# left_nothing_after SIGNAL
left_nothing_after() {
  for _ in $(seq 500); do if [ -n "$(survivors)" ]; then sleep 0.01; else break; fi; done
  same "$(survivors)" ''
  [ ! -e out/lib.so ] || cmp out/lib.so expected
  rm -f out/lib.so
  # The thread sanitizer has a file of its own for a moment, before weld begins.
  [ "$1" = KILL ] || same "$(find tmp out -mindepth 1 ! -name 'tsan.rodata.*')" ''
  find tmp out -mindepth 1 -delete
}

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
      left_nothing_after $signal
    done
    # What the last one left in the cache does no harm.
    (start $cache)
    cmp out/lib.so expected
    rm -rf cache
  done
done

# Chance seldom finds the moments that matter most, so each of those has its turn.
if is_sanitized; then exit 0; fi # a sanitizer must be loaded first
gcc -D_GNU_SOURCE -shared -fPIC "${tests:?}/faults/interrupt.c" -o interrupt.so
rm ./*.o
echo 'int one(void) { return 1; }' > one.c
echo 'int two(void) { return 2; }' > two.c
lto_cc -fPIC -c one.c two.c
(start --no-lto-cache)
mv out/lib.so expected
mkfifo tokens
exec 7<> tokens
for signal in TERM KILL; do
  number=$(kill -l $signal)
  for ((moment = 1; ; moment++)); do
    printf + >&7
    settings=(timeout --foreground -s ABRT 30 env LD_PRELOAD=./interrupt.so "SIGNAL=$number" "MOMENT=$moment"
      MAKEFLAGS='-j2 --jobserver-auth=7,7')
    status=0
    (start --no-lto-cache) || status=$?
    left_nothing_after $signal
    if [ $signal = TERM ] || read -r -t 0 <&7; then read -r -n 1 -t 1 <&7; fi
    [ $status != 0 ] || break
    same $status $((128 + number))
  done
  [ $moment -gt 10 ]
done
