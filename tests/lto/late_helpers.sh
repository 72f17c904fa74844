# A call that only code generation makes goes to the first library after the IR that has it.
wide='unsigned __int128' divide=__udivti3
[ "$TARGET" != i386 ] || wide='unsigned long long' divide=__udivdi3
[ "$TARGET" != armhf ] || wide='unsigned long long' divide=__aeabi_uldivmod
helper() { echo "$wide $divide($wide a, $wide b) { return $1; } int anchor$1;"; }
helper 1 | object early
archive early early.o
helper 2 | library late
echo "volatile $wide a = 9, b = 3; extern int anchor2; int main(void) { return a / b + anchor2; }" > main.c
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc main.c libearly.a -L. -llate -o prog
  exits 1 ./prog
  lto_cc main.c -L. -llate libearly.a -o prog
  exits 2 ./prog
done

# A library that comes in that way can still call back.
echo "int back(void); $wide $divide($wide a, $wide b) { return back(); }" | library caller
echo 'int anchor2; int back(void) { return 7; }' > back.c
for mode in gcc llvm; do
  use_lto $mode
  lto_cc main.c back.c -L. -Wl,--as-needed -lcaller -o prog
  exits 7 ./prog
done
