# Compiled IR takes the IR's place on the command line.
for name in a b c; do
  echo "int putchar(int); __attribute__((constructor)) static void f(void) { putchar('$name'); }" > $name.c
done
gcc -c a.c c.c
echo 'int main(void) { return 0; }' | object main
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -c b.c
  lto_cc main.o a.o b.o c.o -o prog
  same "$(./prog)" abc
done
