# Threads share a large code section. No relaxed sequence is cut, and every slice keeps alive the
# sections that it refers to.
python3 - > large.c <<'EOF'
print("extern __thread int local; extern int shared; int one(void), early(void), late(void);")
print("int sum(void) { int total = early();")
for i in range(5000):
    print("total += local + shared + one();")
    if i % 7 == 0:
        print('__asm__ volatile(".rept 80\\n nop\\n .endr");')
print("return total + late(); }")
EOF
object large -fPIC < large.c
object main -ffunction-sections <<'EOF'
#include <stdio.h>
__thread int local = 100;
int shared = 10, sum(void);
int one(void) { return 1; }
int early(void) { return 2; }
int late(void) { return 3; }
int unused(void) { return 4; }
int main(void) { printf("%d\n", sum()); }
EOF
for option in --no-gc-sections --emit-relocs --gc-sections; do
  cc large.o main.o -Wl,$option -o prog
  same "$(./prog)" 555005
done
lacks unused nm prog
