# The objects that carry device code through -r do not disturb the order of constructors.
# Targets: x86_64
for name in a b c; do
  cat > $name.c << END
int putchar(int);
__attribute__((constructor)) static void start(void) { putchar('$name'); }
int $name(int x) {
#pragma omp target map(tofrom : x)
  x++;
  return x;
}
END
done
gcc -O2 -fopenmp -flto -c a.c c.c
gcc -O2 -fopenmp -c b.c
echo 'int main(void) { return 0; }' | object main
cc -fopenmp -r a.o b.o c.o -o all.o
cc -fopenmp -foffload=disable main.o all.o -o prog
same "$(./prog)" abc
