# A link with LTO that is to be interrupted, and what it may leave behind.
mkdir tmp out
before_weld=()

# Replaces the shell, so that $! is weld. Whatever it starts has WELD_TEST in its environment.
start() {
  WELD_TEST=$PWD TMPDIR=$PWD/tmp exec env --default-signal "${before_weld[@]}" "$WELD" -shared ./*.o "$@" -o out/lib.so
}
processes() { grep -lsz "^WELD_TEST=$PWD\$" /proc/[0-9]*/environ | cut -d/ -f3 || true; }
all_gone() { [ -z "$(processes)" ]; }

# within SECONDS COMMAND...
within() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    [ $SECONDS -le $deadline ]
    sleep 0.01
  done
}

# left_nothing_after SIGNAL
left_nothing_after() {
  within 5 all_gone
  [ ! -e out/lib.so ] || cmp out/lib.so expected
  rm -f out/lib.so
  # The thread sanitizer has a file of its own for a moment, before weld begins.
  [ "$1" = KILL ] || same "$(find tmp out -mindepth 1 ! -name 'tsan.rodata.*')" ''
  find tmp out -mindepth 1 -delete
}
