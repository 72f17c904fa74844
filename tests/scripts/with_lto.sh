# A script means the same under LTO: what only it uses survives, and its file patterns hold.
echo 'int handler(void) { return 7; }' > handler.c
echo 'int fast(void) { return 2; }' > fast.c
# The division drops the Thumb bit.
echo 'int vector(void), fast(void); extern char fast_start[]; void *volatile place = fast; int main(void) { return vector() + fast() + ((long)place / 2 != (long)fast_start / 2); }' > main.c
echo 'SECTIONS { .fast : ALIGN(16) { fast_start = .; *fast.o(.text .text.*) } } INSERT AFTER .text; PROVIDE(vector = handler);' > script
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -fno-pie -c handler.c fast.c main.c
  lto_cc -no-pie -T script -Wl,--gc-sections handler.o fast.o main.o -o prog
  exits 9 ./prog
done

# PROVIDE overrides a library's definition, and a library's warning reaches a caller in IR.
echo 'int fast(void) { return 9; } int vector(void) { return 1; } char fast_start[1];
  __attribute__((used, section(".gnu.warning.fast"))) static const char text[] = "too fast";' | library other
echo 'PROVIDE(vector = handler);' > script
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -c handler.c main.c
  lto_cc handler.o main.o ./libother.so script -o prog 2> errors
  has 'too fast' cat errors
  exits 17 ./prog
done
