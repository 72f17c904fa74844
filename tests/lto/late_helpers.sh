# A call that only code generation makes goes to the first library after the IR that has it.
helper() { echo "unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { return $1; } int anchor$1;"; }
helper 1 | object early
archive early early.o
helper 2 | library late
echo 'volatile unsigned __int128 a = 9, b = 3; extern int anchor2; int main(void) { return a / b + anchor2; }' > main.c
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc main.c libearly.a -L. -llate -o prog
  exits 1 ./prog
  lto_cc main.c -L. -llate libearly.a -o prog
  exits 2 ./prog
done

# A library that comes in that way can still call back.
echo 'int back(void); unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { return back(); }' | library caller
echo 'int anchor2; int back(void) { return 7; }' > back.c
for mode in gcc llvm; do
  use_lto $mode
  lto_cc main.c back.c -L. -Wl,--as-needed -lcaller -o prog
  exits 7 ./prog
done
