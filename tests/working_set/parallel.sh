# Files that change together are compiled at the same time, with the same result and messages.
# Targets: x86_64
# shellcheck source=tests/working_set/edit.bash
source "${tests:?}/working_set/edit.bash"

# add FILE ATTRIBUTE makes the file's back end give a warning or an error.
add() {
  local callee=getpid
  [ "$2" = warning ] || callee=getppid
  echo "__attribute__(($2(\"from $1\"))) int $2(void) __asm__(\"$callee\");
    __attribute__((used)) int use_$2_$1(void) { return $2(); }" >> "$1.c"
  lto_cc -c "$1.c"
}

for mode in gcc llvm-thin; do
  start_afresh "$mode"
  make_program
  lto_cc -c ./*.c
  link
  add f1 warning
  add f2 warning
  edit f3.c
  cp -r cache other

  # Every token of the jobserver comes back.
  mkfifo tokens
  exec 3<> tokens
  printf ab >&3
  THREADS=--no-fork MAKEFLAGS=--jobserver-auth=fifo:tokens link 2> messages
  printf . >&3
  read -r -d . -u 3 returned
  same "${#returned}" 2
  same "$(count '^ *[0-9.]+ +[0-9.]+  ./f[1-3].o: ran here' work)" 3
  same "$(count 'warning.*from f[12]' messages)" 2
  exits 78 ./prog

  # --report has them compiled one after another.
  mv prog parallel
  link -Wl,--lto-cache=other,--report=report.txt 2> serial
  cmp prog parallel
  diff messages serial

  edit f1.c
  add f2 error
  refused 'from f2' link
  same "$(count 'error.*from f2' errors)" 1
done
