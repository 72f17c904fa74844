# --wrap reaches calls inside IR, and still spares those in the file that defines the original.
echo 'int real(void) { return 1; } int inside(void) { return real(); }' > real.c
echo 'int __real_real(void); int __wrap_real(void) { return 10 + __real_real(); }' > wrap.c
echo 'int real(void), inside(void); int main(void) { return real() + 100 * inside(); }' > main.c
cc -Wl,--wrap=real real.c wrap.c main.c -o prog
exits 111 ./prog
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -Wl,--wrap=real real.c wrap.c main.c -o prog
  exits 111 ./prog
done
