# Compressed debug sections give the same output as plain ones.
cat > main.c <<'EOF'
#include <stdio.h>
struct point { int across, down; } origin = {3, 4};
int main(void) { return origin.across; }
EOF
gcc -g3 -c main.c
cc main.o -o plain
for method in zlib zlib-gnu zstd; do
  objcopy --compress-debug-sections=$method main.o packed.o
  has 'zdebug_macro|debug_macro.* G?C ' readelf -SW packed.o
  cc packed.o -o prog
  for section in info str macro; do
    same "$(readelf -x .debug_$section prog)" "$(readelf -x .debug_$section plain)"
  done
  has 'across = 3, down = 4' gdb -batch -ex 'print origin' prog
done
