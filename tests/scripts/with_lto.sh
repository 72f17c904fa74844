# A script means the same under LTO: what only it uses survives, and its file patterns hold.
echo 'int handler(void) { return 7; }' > handler.c
echo 'int fast(void) { return 2; }' > fast.c
echo 'int vector(void), fast(void); extern char fast_start[]; void *volatile place = fast; int main(void) { return vector() + fast() + (place != fast_start); }' > main.c
echo 'SECTIONS { .fast : ALIGN(16) { fast_start = .; *fast.o(.text .text.*) } } INSERT AFTER .text; PROVIDE(vector = handler);' > script
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -fno-pie -c handler.c fast.c main.c
  lto_cc -no-pie -T script -Wl,--gc-sections handler.o fast.o main.o -o prog
  exits 9 ./prog
done
