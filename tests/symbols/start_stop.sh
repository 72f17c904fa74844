# __start_X and __stop_X bound each module's own section X, and keep it from being collected.
cat > sum.h <<'EOF'
#define ENTRY(name, n) __attribute__((used, section("entries"))) static int name = n;
extern int __start_entries[], __stop_entries[], __start_nothing[] __attribute__((weak));
static int sum(void) {
  int total = __start_nothing ? 100 : 0;
  for (int *p = __start_entries; p < __stop_entries; p++) total += *p;
  return total;
}
EOF
echo 'ENTRY(a, 10) int from_library(void) { return sum(); }' | library x -include sum.h -Wl,--gc-sections
echo 'ENTRY(b, 1) __attribute__((section("idle"))) int unused = 1;' | object more -O1 -include sum.h
echo 'ENTRY(c, 2) int from_library(void); int main(void) { return sum() + from_library(); }' | object main -include sum.h
cc main.o more.o -L. -lx -Wl,--gc-sections -o prog
exits 13 ./prog
lacks idle readelf -S prog

echo 'int from_library(void) { return sum(); }' | library x -include sum.h
echo 'int from_library(void); int main(void) { return from_library(); }' | cc -xc - -xnone more.o -L. -lx -Wl,--gc-sections -o prog
exits 1 ./prog

# -z start-stop-gc keeps only what is retained, and a table that it empties is an error.
echo 'ENTRY(c, 2) int main(void) { return sum(); }' | object main -O1 -include sum.h
refused 'undefined symbol: __start_entries' cc main.o more.o -Wl,--gc-sections,-z,start-stop-gc
has 'retain attribute' cat errors
echo '__attribute__((retain)) ENTRY(d, 4)' | object kept -O1 -include sum.h
cc main.o more.o kept.o -Wl,--gc-sections,-z,start-stop-gc -o prog
exits 4 ./prog
